-- One row per row of `texts`, in order: the first phrase that a router matches, if any.
select nullif(regexp_extract(text, $pattern), '') as phrase
from texts;
