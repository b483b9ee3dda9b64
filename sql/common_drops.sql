-- An example of each reason why a source's rows were dropped, the most common first.
select outcome, count(*) as n_rows, arg_min(detail, (source_file, source_row)) as example
from documents
where source = $source and outcome <> 'selected'
group by outcome
order by n_rows desc, outcome;
