-- Loads SCREEN_judge or SCREEN_excluded, whose columns are named after the screen.
insert into $table
select
    doc_id,
    source,
    source_file,
    source_row,
    $llm,
    $score,
    $chunks_scored > 0 and $chunks_scored = $chunks_expected and $chunks_unjudged = 0
from read_parquet($paths, hive_partitioning = false);
