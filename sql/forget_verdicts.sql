-- Drops the answers of a judge that failed its calibration, so that a repaired one is asked again.
delete from store.verdicts
where question_key = $question_key and chunk_key in (select chunk_key from new_chunks);
