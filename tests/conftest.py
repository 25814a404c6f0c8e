"""Fixtures that run the real program, in a folder of the test's own."""

import os
import subprocess

import pytest
from support import PROGRAM, kill_family, started, wait_until

LAUNCHER_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    # These spare a failing test its launcher's waits, and every launch a search for fabrics.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    # Open MPI 5 launches through PRRTE, which has its own name for oversubscribing.
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    # More threads than cores must not spin.
    "OMP_WAIT_POLICY": "passive",
}


class Program:
    """`mbot(*arguments)` runs it to the end and checks its exit status; `start` does not wait."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {**os.environ, **LAUNCHER_ENVIRONMENT}
        self.started = []

    def start(self, *arguments, ranks=0, program=PROGRAM, before=(), env=None, **options):
        launcher = ["mpirun", "-np", ranks] if ranks else []
        process = subprocess.Popen(
            [str(word) for word in (*before, *launcher, program, *arguments)],
            env={**self.environment, **(env or {})},
            start_new_session=True,
            text=True,
            **{
                "cwd": self.folder,
                "stdin": subprocess.DEVNULL,
                "stdout": subprocess.PIPE,
                "stderr": subprocess.PIPE,
                **options,
            },
        )
        self.started.append(process)
        return process

    def finish(self, process, status=0):
        stdout, stderr = process.communicate(timeout=180)
        assert status is None or process.returncode == status, f"{process.args}\n{stdout}{stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def __call__(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def close(self):
        for process in self.started:
            if process.poll() is None:
                kill_family(process)


@pytest.fixture
def mbot(tmp_path):
    program = Program(tmp_path)
    yield program
    program.close()


class Gate:
    """Holds a sweep of the unruly model part of the way, for as long as a test needs."""

    def __init__(self, folder):
        self.path = folder / "gate"
        self.log = folder / "gate.log"

    def after(self, seed):
        """The environment in which runs of higher seeds wait."""
        return {
            "UNRULY_GATE": str(self.path),
            "UNRULY_GATE_SEED": str(seed),
            "UNRULY_LOG": str(self.log),
        }

    def wait_for(self, seed):
        wait_until(lambda: seed in started(self.log))

    def open(self):
        self.path.touch()


@pytest.fixture
def gate(tmp_path_factory):
    return Gate(tmp_path_factory.mktemp("gate"))
