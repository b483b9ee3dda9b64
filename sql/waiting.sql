-- The candidates that make their budget if this screen clears them. An exclusion only moves a cut
-- later, so every one of them has to be judged.
create or replace table waiting as
select distinct part, part_row
from selection
where waits_for = $screen;
