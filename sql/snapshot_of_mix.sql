-- What a mix adds to the attached database `snapshot`.
create table snapshot.sources as
select source, source_position, budget_tokens, budget, budget_unit, target
from sources;

insert into snapshot.text_locations
select source, source_file, source_row, short_path, part_row
from decided
inner join (select part, array_to_string(parse_path(path)[-2:], '/') as short_path from parts)
    using (part);

create table snapshot.screenings as
select * exclude (part, part_row) from screenings;

create table snapshot.verdicts as
from chunk_verdicts;
