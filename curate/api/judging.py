"""Try a screen on texts of your own."""

from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

from curate.errors import CurateError, suggestion
from curate.judges.find import find_judge
from curate.recipe.draft import Draft
from curate.recipe.judging import Judging, Screen
from curate.runtime.progress import Progress, silent
from curate.screening.evaluation import Evaluation, evaluation
from curate.screening.samples import read_labelled, routed_lines

# `none`, a GGUF file, a Hub reference, or one or more URLs
JudgeReference = str | Path | Sequence[str] | None


def route(
    file: str | Path, *, mix: str | Path = "light", screen: str | None = None
) -> Iterator[dict[str, Any]]:
    """Each line of a JSONL file with `text`, and whether the router flags it."""
    _, chosen = _one_screen(Draft(mix, {}), screen)
    return routed_lines(Path(file), chosen)


def evaluate(
    *files: str | Path,
    judge: JudgeReference = None,
    mix: str | Path | None = None,
    screen: str | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score a screen's router and judge on JSONL files with `text` and `label`."""
    draft = Draft(mix or "light", judge_override(judge or (None if mix else "none")))
    recipe, chosen = _one_screen(draft, screen)
    examples = read_labelled([Path(file) for file in files])
    found = find_judge(recipe.judge, recipe.judge_options, draft.folder_of("judge"), threads=None)
    with closing(found) if found else nullcontext():
        return evaluation(examples, chosen, recipe.judge_options, found, progress)


def judge_override(judge: JudgeReference) -> dict[str, list[str]]:
    references = [judge] if isinstance(judge, str | Path) else judge
    return {"judge": list(map(str, references))} if references else {}


def _one_screen(draft: Draft, name: str | None) -> tuple[Judging, Screen]:
    if not (recipe := draft.validate(Judging)):
        raise draft.error()
    names = list(recipe.screens)
    if not names:
        raise CurateError(f"{draft.name} has no screen. Add `screens: [vea]` to it.")
    if name is None and len(names) > 1:
        raise CurateError(
            f"{draft.name} has the screens {', '.join(names)}. Pick one with --screen."
        )
    if name is not None and name not in names:
        raise CurateError(f'{draft.name} has no screen "{name}". {suggestion(name, names)}')
    return recipe, recipe.screens[name or names[0]]
