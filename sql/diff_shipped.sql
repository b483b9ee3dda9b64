-- One row per document of an export. doc_id and the system prompt together stand for its text.
insert into shipped by name
select
    $side as side,
    doc_id,
    source,
    source_file,
    source_row,
    split_part(parse_filename("Shard file"), '-', 1) as split,
    count(*) as n_copies,
    n_tokens,
    n_trained_tokens,
    list_sum(cot_lengths_chars) as reasoning_chars,
    case
        when system_prompt_id >= 0 then left(md5(($prompts::varchar[])[system_prompt_id + 1]), 12)
        else $opening
    end as system_prompt,
    md5(to_json([$added_columns])) as added_digest
from read_parquet($paths, filename = 'Shard file', hive_partitioning = false)
group by all;
