"""Get the verdicts that the selection waits for: from the store, or else from the judge."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from curate.errors import CurateError
from curate.judges.judge import Answers, Chunk, Judge, Unanswered, Verdict
from curate.judges.question import Question
from curate.judges.watchdog import watched
from curate.recipe.judging import Judging, Screen
from curate.runtime.database import literal_glob
from curate.runtime.session import Session
from curate.screening.calibration import Calibration, check_calibration
from curate.screening.chunk_files import ChunkTask, chunk_documents, write_chunks
from curate.screening.questions import question_key, question_of
from curate.screening.store import VerdictStore

_ANSWERS = pa.schema(
    {"chunk_key": pa.string(), "probability": pa.float64()}
    | dict.fromkeys(["reasoning", "quote", "failure"], pa.string())
)
_CALIBRATION = -1  # in place of a part
_FAILURES_ALLOWED_MIDWAY = 20
_FAILURES_ALLOWED_AT_THE_END = 3


class Screener:
    def __init__(
        self, session: Session, recipe: Judging, judge: Judge, identity: object, store: VerdictStore
    ) -> None:
        self._session, self._database = session, session.database
        self._screens, self._options = recipe.screens, recipe.judge_options
        self._judge, self._identity, self._store = judge, identity, store
        self.calibrations: dict[str, Calibration] = {}

    def calibrate(self) -> None:
        """Raises CurateError unless the judge has earned trust on every screen's examples."""
        for name, screen in self._screens.items():
            if not screen.calibration:
                continue
            texts = list(map(screen.as_calibration_text, screen.calibration))
            rows, target = list(range(len(texts))), _scratch_file(self._session, 0)
            task = ChunkTask(screen, _CALIBRATION, rows, target)
            question = question_of(screen, self._options).unexplained()
            self._settle(name, question, [write_chunks(task, texts)], "Calibrating")
            results = self._database.rows("calibration_results", screen=name, part=_CALIBRATION)
            try:
                self.calibrations[name] = check_calibration(
                    self._judge.name, name, screen, self._options, results
                )
            except CurateError:
                with self._store.attached(self._database):
                    key = question_key(question, self._identity)
                    self._database.run("forget_verdicts", question_key=key)
                raise

    def judge(self, name: str) -> None:
        """Judge the documents in the table `waiting` by this screen."""
        screen = self._screens[name]
        if paths := waiting_chunk_files(self._session, screen):
            self._settle(name, question_of(screen, self._options), paths, "Judging")
            self._database.run("judged", screen=name)

    def check_failures(self) -> None:
        for name in self._screens:
            n_answered, failures = self._tally(name)
            allowed = min(_FAILURES_ALLOWED_AT_THE_END, (n_answered + failures.total()) // 2)
            self._check(name, n_answered, failures, allowed)

    def _settle(self, name: str, question: Question, paths: list[Path], stage: str) -> None:
        """Give every chunk in these files a row in `verdicts`."""
        files = list(map(literal_glob, paths))
        keys = {"screen": name, "question_key": question_key(question, self._identity)}
        self._database.run("chunks", screen=name, files=files)
        self._load_stored(keys)
        [(n_missing,)] = self._database.run("missing_chunks", screen=name).fetchall()
        if n_missing:
            n_answered, failures = self._tally(name)
            with self._session.progress(stage, n_missing, "chunks") as advance:
                for answers in watched(self._judge, question, self._missing_texts(paths)):
                    self._save(answers, keys)
                    advance(len(answers))
                    n_answered += sum(isinstance(answer, Verdict) for _, answer in answers)
                    failures.update(a.cause for _, a in answers if isinstance(a, Unanswered))
                    self._check(name, n_answered, failures, _FAILURES_ALLOWED_MIDWAY)
            # From the store, so that this build and a rebuild agree if another judged them too.
            self._load_stored(keys)
        for path in paths:
            path.unlink()

    def _missing_texts(self, paths: list[Path]) -> Iterator[Chunk]:
        for place in self._database.table("missing_places").to_struct_array():
            file, rows, keys = place.as_py().values()
            texts = pq.ParquetFile(paths[file]).read(["text"])["text"].take(rows)
            yield from zip(keys, texts.to_pylist(), strict=True)

    def _load_stored(self, keys: dict[str, str]) -> None:
        with self._store.attached(self._database):
            self._database.run("stored_verdicts", **keys)

    def _save(self, answers: Answers, keys: dict[str, str]) -> None:
        rows = [
            {"chunk_key": key}
            | (answer._asdict() if isinstance(answer, Verdict) else {"failure": answer.cause})
            for key, answer in answers
        ]
        self._database.connection.register("answers", pa.Table.from_pylist(rows, _ANSWERS))
        with self._store.attached(self._database):
            self._database.run("new_verdicts", model=self._judge.name, **keys)

    def _tally(self, name: str) -> tuple[int, Counter[str]]:
        counts = self._database.run("verdict_tally", screen=name, ignored_part=_CALIBRATION)
        failures = Counter(dict(counts.fetchall()))
        return failures.pop(None, 0), failures

    def _check(self, name: str, n_answered: int, failures: Counter[str], allowed: int) -> None:
        n_failed, share = failures.total(), self._options.max_unanswered_share
        if n_failed > max(allowed if share else 0, share * (n_answered + n_failed)):
            raise CurateError(
                f"The judge {self._judge.name} left {n_failed:,} of {n_answered + n_failed:,} "
                f"chunks of {name} unanswered, most often so: {failures.most_common(1)[0][0]}. "
                "Nothing was exported, and its verdicts are stored. Repair it and build again, or "
                f"raise judge_options.max_unanswered_share (now {share:g}) to withhold those "
                "documents."
            )


def waiting_chunk_files(session: Session, screen: Screen) -> list[Path]:
    """The chunks of the documents in the table `waiting`."""
    parts = session.database.run("waiting_parts").fetchall()
    tasks = [
        (path, ChunkTask(screen, part, rows, _scratch_file(session, part)))
        for part, path, rows in parts
    ]
    return list(session.workers.map(chunk_documents, tasks))


def _scratch_file(session: Session, number: int) -> Path:
    return session.workspace.scratch / f"chunks-{number}.parquet"
