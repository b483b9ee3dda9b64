-- The documents of SCREEN_judge, in bins of their score.
select
    least(floor(screen_score * $n_bins)::integer, $n_bins - 1) as bin,
    count(*) as n_rows,
    count(*) filter (screen_llm) as n_confirmed
from judge_rows
where screen = $screen
group by all;
