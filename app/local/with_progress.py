"""Runs a step of the Makefile with a line of progress: `python -m app.local.with_progress DOING COMMAND...`.

The command's own output is shown in full only if it fails.
"""

import subprocess
import sys

from app.local.console import progress, say, waiting

_SHOWN_CHARACTERS = 60


def main(doing: str, *command: str) -> int:
    say(doing)
    output = []
    with (
        waiting("Working"),
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace") as run,
    ):
        assert run.stdout is not None
        for line in run.stdout:
            output.append(line)
            if line[:1].isalpha():
                progress(line.rstrip()[:_SHOWN_CHARACTERS])
    if run.returncode:
        say("".join(output).rstrip())
    return run.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
