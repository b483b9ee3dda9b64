-- One row per row of `texts`, in order: the text is cut before and after each match of a router,
-- and these are the lengths of the pieces.
with marked as (
    select regexp_replace(replace(text, chr(0), chr(1)), $pattern, chr(0) || '\0' || chr(0), 'g') as text
    from texts
)

select list_transform(string_split(text, chr(0)), lambda piece: length(piece)) as lengths
from marked;
