-- Documents that break a structure rule, or whose cot_* columns do not fit their traces.
select 'rules', rule_outcome || ': ' || scan_detail, source_file, source_row, doc_id
from shipped_facts
where rule_outcome is not null
union all
select
    'text',
    format('its cot_* columns do not fit traces of the lengths {}', found.cot_lengths_chars::varchar),
    file,
    file_row,
    mix.doc_id
from mix
inner join shipped_facts as found on file = found.source_file and file_row = found.source_row
where (mix.cot_lengths_chars, mix.cot_chars_mean, mix.cot_chars_min, mix.cot_chars_max)
    is distinct from
    (found.cot_lengths_chars, found.cot_chars_mean, found.cot_chars_min, found.cot_chars_max)
order by 3, 4, 1;
