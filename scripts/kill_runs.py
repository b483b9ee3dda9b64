"""Kill build, traces, export and load at random moments, and check each rerun.

uv run scripts/kill_runs.py --kills 56 --interrupts 40 --seed 1
"""

import random
import sys
import tempfile
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.kills import COMMANDS, Trial
from support.tokenizers import write_small_tokenizer

SECONDS_TO_STOP = 2


def kill(trial: Trial, draw: random.Random) -> str:
    """Half of the moments are times, and half are just before a file is moved or removed."""
    while True:
        if draw.random() < 0.5:
            step = draw.randint(1, trial.n_steps)
            if trial.kill_at_step(step):
                return f"at file step {step} of {trial.n_steps}"
        else:
            share, with_workers = draw.random(), draw.random() < 0.5
            if trial.kill_after(share, with_workers=with_workers):
                return f"after {share:.0%} of its time{', with its workers' * with_workers}"


def interrupt(trial: Trial, draw: random.Random) -> float:
    while (seconds := trial.interrupt_after(draw.random())) is None:
        pass
    return seconds


@click.command(help=__doc__)
@click.option("--kills", default=56, help="With SIGKILL, over all commands.")
@click.option("--interrupts", default=40, help="With Ctrl-C, over all commands.")
@click.option("--seed", default=1)
@click.option("--rows", default=3000, help="The size of the input.")
def main(kills: int, interrupts: int, seed: int, rows: int) -> None:
    draw, slowest = random.Random(seed), 0.0
    with tempfile.TemporaryDirectory(prefix="curate-kills-") as folder:
        tokenizer = write_small_tokenizer(Path(folder, "tokenizer"))
        for at, command in enumerate(COMMANDS):
            trial = Trial(command, Path(folder, command), tokenizer, rows)
            for _ in range(at, kills, len(COMMANDS)):
                click.echo(f"{command}: killed {kill(trial, draw)}")
                trial.check_rerun()
            for _ in range(at, interrupts, len(COMMANDS)):
                slowest = max(slowest, seconds := interrupt(trial, draw))
                click.echo(f"{command}: gone {seconds:.2f} s after Ctrl-C")
    if kills:
        click.echo(f"All {kills} reruns gave the bytes of an unbroken run.")
    if interrupts:
        click.echo(f"The slowest of {interrupts} stops after Ctrl-C took {slowest:.2f} s.")
    sys.exit(slowest > SECONDS_TO_STOP)


if __name__ == "__main__":
    main()
