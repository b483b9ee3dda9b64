-- How many rows of each source have each outcome. `facts` is outcomes.parquet.
select source, histogram(coalesce(outcome, 'null'))
from facts
group by source;
