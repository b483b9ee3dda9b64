insert into passage_copies by name
select $screen as screen, part, part_row, confirmed_in
from found_copies
inner join parts using (path);
