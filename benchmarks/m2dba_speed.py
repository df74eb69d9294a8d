"""M²DBA's speed on the paper's campaign, beside plain NumPy."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from analysis.m2dba import analyse
from benchmarks.timing import SHM, as_users_have_it, timed
from tests.support import m2dba_plain
from tests.support.m2dba_campaigns import record_campaign, simulate

ROUNDS = 5
TARGET = 3
NEW_RANKS = range(12, 12 + ROUNDS)


def output_of(*command, **environment):
    finished = subprocess.run(
        list(map(str, command)), capture_output=True, check=True, env=os.environ | environment
    )
    return json.loads(finished.stdout)


def beside_plain(title, ours, plain):
    """Each is a list of (seconds, health indices), measured in turn."""
    fast, slow = (np.median([seconds for seconds, _ in rounds]) for rounds in (ours, plain))
    apart = np.abs(np.subtract(*([indices for _, indices in rounds] for rounds in (ours, plain))))
    print(
        f"{title}: {fast:.2f} s, plain NumPy {slow:.2f} s, {slow / fast:.1f}× "
        f"(target {TARGET}×); indices within {apart.max():.0e}"
    )


def in_memory(recordings):
    rank = analyse(recordings).rank
    ours, plain = [], []
    for _ in range(ROUNDS):
        ours.append(timed(lambda: list(analyse(recordings).health_index.values())))
        equations = partial(m2dba_plain.searched, [r.samples for r in recordings], rank)
        with threadpool_limits(1):
            one_thread = timed(equations)
        plain.append(min(one_thread, timed(equations), key=lambda run: run[0]))
    beside_plain("M²DBA with the search for C, in memory", ours, plain)


def whole_process(campaign, scratch):
    files = []
    for entry in campaign.manifest.recordings:
        files.append(scratch / f"{entry.id}.npy")
        np.save(files[-1], np.ascontiguousarray(campaign.samples(entry)[:]))

    def command(*options):
        states = output_of(SHM, "m2dba", campaign.folder, "--json", *options)["states"]
        return [state["health_index"] for state in states]

    command()
    ours, plain = [], []
    for rank in NEW_RANKS:
        ours.append(timed(command, "--rank", rank))
        script = partial(output_of, sys.executable, m2dba_plain.__file__, rank, *files)
        plain.append(min(timed(script), timed(partial(script, OPENBLAS_NUM_THREADS="1"))))
    beside_plain("shm m2dba with a new rank, whole process", ours, plain)


def main():
    in_memory(simulate())
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        campaign = record_campaign(scratch / "paper")
        whole_process(campaign, scratch)


if __name__ == "__main__":
    if (own := as_users_have_it()) != os.environ:
        sys.exit(subprocess.call([sys.executable, "-m", "benchmarks.m2dba_speed"], env=own))
    main()
