-- About how many bytes a load reads, at most.
select coalesce(least(sum(n_bytes), avg(n_bytes) * $sample::double * count(distinct source)), 0)::bigint
from origins.locators;
