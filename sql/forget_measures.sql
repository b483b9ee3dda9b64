-- Empties what depends on token counts, so that the selection can start again.
delete from parts;
delete from measured;
delete from pool;
delete from suppressed;
