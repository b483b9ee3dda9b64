"""Print figures as they come, in Markdown, and remember the targets that were missed."""

import platform
import time
from contextlib import contextmanager

import loky
import psutil


class Results:
    def __init__(self):
        self.missed, self._notes = [], []

    def introduce(self, options):
        _say(
            f"{loky.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB of memory, "
            f"Python {platform.python_version()}; size {options.size:g}, seed {options.seed}."
        )

    @contextmanager
    def section(self, name):
        _say(f"\n## {name.capitalize()}")
        start = time.perf_counter()
        yield
        self._notes.append(f"The suite took {time.perf_counter() - start:.0f} s.")
        self._say_notes()

    def table(self, *headings):
        self._say_notes()
        _say("")
        self.row(*headings)
        _say("|---|" + "--:|" * (len(headings) - 1))

    def row(self, *cells):
        _say(f"| {' | '.join(map(_cell, cells))} |")

    def target(self, is_met, text):
        """It is listed below the table."""
        self._notes.append(f"{'met' if is_met else 'MISSED'}: {text}")
        if not is_met:
            self.missed.append(text)

    def not_run(self, what, cause):
        if (note := f"not run: {what}, as {cause}") not in self._notes:
            self._notes.append(note)

    def conclude(self):
        self._notes = [f"MISSED: {text}" for text in self.missed]
        _say(f"\n## Targets missed: {len(self.missed)}")
        self._say_notes()

    def _say_notes(self):
        if self._notes:
            _say("".join(f"\n- {note}" for note in self._notes))
        self._notes = []


def _cell(value):
    match value:
        case None:
            return ""
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"
    return value


def _say(text):
    print(text, flush=True)
