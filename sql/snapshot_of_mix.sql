-- What a mix adds to the attached database `snapshot`.
create table snapshot.sources as
select source, source_position, budget_tokens, budget, budget_unit, target
from sources;

insert into snapshot.text_locations
select source, source_file, source_row, array_to_string(parse_path(part)[-2:], '/'), part_row
from decided
where part is not null;

create table snapshot.screenings as
select * exclude (part, part_row) from screenings;

create table snapshot.verdicts as
from chunk_verdicts;
