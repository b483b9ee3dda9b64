-- Empties what depends on token counts, so that the selection can start again.
-- `parts` stays: verdicts name a part by its number, which must not pass to another.
delete from measured;
delete from pool;
delete from suppressed;
