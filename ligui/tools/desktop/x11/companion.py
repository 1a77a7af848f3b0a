"""A small process that outlives this one just long enough to clean up after it, even after kill -9."""

import os
import select
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

_OWNER_CHECK_EVERY = 0.25


def start(module: str, environment: Mapping[str, str], *arguments: str) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that an interrupt meant for this process does not reach it."""
    return subprocess.Popen(
        [sys.executable, "-m", f"{__package__}.{module}", str(os.getpid()), *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        env=environment,
        cwd=Path(__file__).parents[4],
        start_new_session=True,
    )


def messages_until_owner_ends() -> Iterator[bytes]:
    """For the companion. The pipe alone is not enough: a forked child of the owner would keep it open."""
    owner = int(sys.argv[1])
    while True:
        if select.select([0], [], [], _OWNER_CHECK_EVERY)[0]:
            if not (data := os.read(0, 65536)):
                return
            yield data
        elif os.getppid() != owner:
            return
