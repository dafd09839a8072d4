"""The decoder process: reads a job from each line of its input, and writes a line in answer.

`media.decoder_pool` starts it and holds it to its limits. Only this process loads the image and video libraries.
"""

import os
import signal
import sys
import threading
from pathlib import Path
from queue import SimpleQueue

import msgspec

from core.errors import Invalid
from media.decoder_messages import Answer, Done, Job, Ready, Refused
from media.images import clean_image
from media.videos import clean_video


def _answer(job: Job) -> Answer:
    clean = clean_image if job.type == "image" else clean_video
    try:
        cleaned = clean(Path(job.source), job.format, Path(job.folder))
    except Invalid as error:
        return Refused(error.reason, error.message)
    return Done(cleaned.width, cleaned.height, cleaned.file.name, cleaned.preview.name)


def _read_jobs(jobs: SimpleQueue[bytes]) -> None:
    """Queue the jobs. The input ends when the parent does, and then this process ends, even in the middle of a job."""
    with open(sys.stdin.fileno(), "rb", closefd=False) as lines:
        for line in lines:
            jobs.put(line)
    os._exit(0)


def _main() -> None:
    # A signal to the whole process group asks the parent to finish its requests, this job among them.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    # Whatever a library prints must not be taken for an answer.
    answers = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_jobs, args=(jobs,), daemon=True).start()
    answer: Answer = Ready()
    while True:
        os.write(answers, msgspec.json.encode(answer) + b"\n")
        answer = _answer(msgspec.json.decode(jobs.get(), type=Job))


if __name__ == "__main__":
    _main()
