-- One row per source, in recipe order. A null budget stands for `all`.
create or replace table sources as
select
    unnest($names::varchar[]) as source,
    generate_subscripts($names::varchar[], 1) as source_position,
    unnest($budgets::bigint[]) as budget_tokens,
    unnest($whole_pools::boolean[]) as measures_whole_pool;
