#!/usr/bin/env python3
"""Times build/mbot beside its peers: whole processes on one core, output included."""

import argparse
import os
import platform
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from peers import build_swarm_plain

CHECKOUT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Case:
    """Two commands that do the same `runs`. The product should be `target` times as fast."""

    name: str
    runs: int
    target: float
    peer: Sequence[str]
    product: Sequence[str]


def cases(mbot: Path, swarm_plain: Path) -> list[Case]:
    def swarm(name: str, settings: str, runs: int, target: float) -> Case:
        options = f"--model swarm {settings} --replicates {runs} --threads 1 --quiet -o out.h5"
        peer = [str(swarm_plain), *settings.split(), f"runs={runs}"]
        return Case(name, runs, target, peer, [str(mbot), "run", *options.split()])

    return [
        swarm("swarm-5", "agents=5", runs=30000, target=1.5),
        swarm("swarm-20", "agents=20", runs=2000, target=3),
    ]


def seconds(command: Sequence[str]) -> float:
    """Wall time, since mbot computes in child processes; in an empty folder, so none resumes."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


def measure(case: Case, rounds: int) -> str:
    """The two take turns, so that a change in the machine's load falls on both."""
    pairs = [(seconds(case.peer), seconds(case.product)) for _ in range(rounds)]
    peer, product = map(statistics.median, zip(*pairs, strict=True))
    ratios = [theirs / ours for theirs, ours in pairs]
    return (
        f"{case.name:12} {case.runs / peer:12.0f} {case.runs / product:12.0f} "
        f"{peer / product:6.2f}x {min(ratios):6.2f} to {max(ratios):<6.2f} {case.target:5.1f}x  "
        f"{'met' if peer / product >= case.target else 'MISSED'}"
    )


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", cpuinfo, re.MULTILINE)
    vectors = [name for name in ("avx2", "avx512f", "asimd") if name in cpuinfo.split()]
    return (
        f"{model[1] if model else platform.machine()} ({', '.join(vectors)}), "
        f"MBOT_ISA={os.environ.get('MBOT_ISA', '(unset)')}, load {os.getloadavg()[0]:.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help="the cases (default: all)")
    parser.add_argument("--mbot", type=Path, default=CHECKOUT / "build/mbot", help="the program")
    parser.add_argument("--rounds", type=int, default=5, help="timings of each command")
    args = parser.parse_args()
    if not args.mbot.is_file():
        parser.error(f"{args.mbot} is not built; run experiments/quickstart.sh")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    core = max(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {core})
    with tempfile.TemporaryDirectory() as folder:
        known = {c.name: c for c in cases(args.mbot.resolve(), build_swarm_plain(Path(folder)))}
        if not known.keys() >= set(args.names):
            parser.error(f"the cases are {', '.join(known)}")
        print(f"{hardware()}; core {core}; medians of {args.rounds}")
        print(f"{'case':12}  peer runs/s  mbot runs/s   ratio   range of ratio target")
        for name in args.names or known:
            print(measure(known[name], args.rounds), flush=True)


if __name__ == "__main__":
    main()
