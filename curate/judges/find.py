"""From the values of `judge` or `--judge` to a judge."""

from contextlib import suppress
from pathlib import Path

from curate.errors import CurateError
from curate.judges.judge import Judge
from curate.recipe.judging import JudgeOptions


def find_judge(
    references: list[str], options: JudgeOptions, base: Path, threads: int | None
) -> Judge | None:
    # Imported here, as a build without a judge needs neither.
    if all(map(_is_url, references)):
        from curate.judges.remote.servers import RemoteJudge

        return RemoteJudge(references, options)
    if len(references) > 1:
        raise CurateError("only URLs can be given together. Name one model, or several servers.")
    if references[0].lower() == "none":
        return None
    from curate.judges.local.files import find_shards
    from curate.judges.local.process import LocalJudge

    return LocalJudge(find_shards(references[0], base), options, threads)


def judge_at_hand(references: list[str], options: JudgeOptions, base: Path) -> Judge | None:
    """None if it would have to be downloaded, or its server does not answer."""
    if _is_url(references[0]) or (base / Path(references[0]).expanduser()).is_file():
        with suppress(CurateError):
            return find_judge(references, options, base, threads=None)
    return None


def _is_url(reference: str) -> bool:
    return reference.lower().startswith(("http://", "https://"))
