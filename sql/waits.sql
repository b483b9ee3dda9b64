-- The screens that rows wait for, in recipe order.
select screen
from screens
semi join selection on waits_for = screen
order by screen_position;
