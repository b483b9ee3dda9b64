-- Files the judge's `answers`: verdicts in the store, and failures in this build alone.
insert into store.verdicts by name
select
    * exclude (failure),
    $question_key as question_key,
    $screen as screen,
    $model as model,
    now() as judged_at
from answers
where failure is null;

insert into verdicts by name
select $screen as screen, chunk_key, failure
from answers
where failure is not null;
