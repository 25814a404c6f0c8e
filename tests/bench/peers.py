"""Builds the plain programs in baselines/, which the product is checked and timed against."""

import subprocess
import sys
from pathlib import Path

BASELINES = Path(__file__).resolve().parent / "baselines"


def build_swarm_plain(folder: Path) -> Path:
    """Compiles swarm_plain.c into `folder`, with the command that its header gives."""
    source, program = BASELINES / "swarm_plain.c", folder / "swarm_plain"
    flags, libraries = ["-O3", "-march=native"], ["-lgsl", "-lgslcblas", "-lm"]
    subprocess.run(["cc", *flags, str(source), "-o", str(program), *libraries], check=True)
    return program


def install_python_peers(folder: Path) -> Path:
    """Installs Mesa, Numba and SimPy in an environment in `folder`, and returns its Python."""
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    packages = ["mesa>=3.1,<4", "networkx", "numba", "simpy>=4,<5"]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python
