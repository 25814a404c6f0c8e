"""Running a command once, on chosen cores and in an empty folder, so that no sweep resumes."""

import contextlib
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

CORES = sorted(os.sched_getaffinity(0), reverse=True)
ENVIRONMENT = {
    **os.environ,
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl_tcp_if_include": "lo",
}


@dataclass(frozen=True)
class Measurement:
    seconds: float
    output: str
    peak_bytes: int


def _peak_bytes(pid: int) -> int:
    """The peaks of a process and all below it, added up."""
    with contextlib.suppress(OSError):
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
        below = [
            int(status.parent.name)
            for status in Path("/proc").glob("[0-9]*/stat")
            if _parent(status) == pid
        ]
        return (1024 * int(peak[1]) if peak else 0) + sum(map(_peak_bytes, below))
    return 0


def _parent(stat: Path) -> int:
    with contextlib.suppress(OSError):
        return int(stat.read_text().rpartition(")")[2].split()[1])
    return 0


def run(
    command: Sequence[object],
    cores: int = 1,
    memory: bool = False,
    files: Mapping[str, str] | None = None,
) -> Measurement:
    """Wall time, since mbot computes in child processes. Watching `memory` slows it a little."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        for name, text in (files or {}).items():
            Path(folder, name).write_text(text)
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            stdout=output,
            env=ENVIRONMENT,
            preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]),
        )
        while memory and process.poll() is None:
            peak = max(peak, _peak_bytes(process.pid))
            time.sleep(0.02)
        if process.wait() != 0:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        seconds = time.perf_counter() - start
        output.seek(0)
        return Measurement(seconds, output.read(), peak)
