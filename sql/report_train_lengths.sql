-- How many rows of the train split have each length, repeats included.
select n_tokens, sum(n_copies)::bigint as n_rows
from decided
where outcome = 'selected' and split = 'train' and n_tokens > 0
group by n_tokens;
