-- The rows whose document an earlier source takes. It says whether they have changed, as the
-- selection must then be made again.
create or replace table suppressed_before as
from suppressed;

create or replace table suppressed as
with taken as (
    select
        doc_id,
        arg_min(source, source_position) as earlier_source,
        min(source_position) as earlier_position
    from selection
    inner join sources using (source)
    inner join pool using (source, rank)
    where selection.outcome in ('selected', 'waiting')
        and source_position < (select max(source_position) from sources)
    group by doc_id
)

select source, rank, earlier_source
from pool
inner join sources using (source)
inner join taken using (doc_id)
where rank is not null and earlier_position < source_position;

select count(*) > 0
from suppressed as now
full join suppressed_before as before using (source, rank)
where now.earlier_source is distinct from before.earlier_source;
