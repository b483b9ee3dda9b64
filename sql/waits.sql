-- Each source that waits for a screen, in recipe order.
select distinct source, waits_for
from selection
inner join sources using (source)
where waits_for is not null
order by source_position, waits_for;
