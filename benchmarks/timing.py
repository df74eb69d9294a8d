"""What the speed benchmarks measure with."""

import os
import shutil
import subprocess
import sysconfig
import time
from contextlib import suppress

import psutil

SHM = shutil.which("shm", path=sysconfig.get_path("scripts"))


def as_users_have_it():
    """The environment, with the processor's own BLAS kernels, and modules compiled once."""
    overrides = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE"}
    return {name: value for name, value in os.environ.items() if name not in overrides}


def timed(work, *arguments):
    """The seconds, and the answer."""
    time.sleep(0.3)  # BLAS's threads go on spinning after the work before, and would take a core.
    start = time.perf_counter()
    answer = work(*arguments)
    return time.perf_counter() - start, answer


def command_cost(*arguments):
    """The seconds and peak megabytes of one `shm` process."""
    start, peak, command = time.perf_counter(), 0, [SHM, *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    seconds, (_, errors) = time.perf_counter() - start, process.communicate()
    if process.returncode:
        raise RuntimeError(f"shm {arguments} failed: {errors}")
    return seconds, peak / 1e6
