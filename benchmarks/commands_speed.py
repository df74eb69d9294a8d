"""Each command as a whole process with nothing cached, from a tiny campaign to a very large one.

python -m benchmarks.commands_speed [CAMPAIGN...]        (needs 6 GB of temporary disk)
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import command_cost
from tests.support.m2dba_campaigns import record_campaign

# The paper's 120 s a state are taken as three recordings, since a verdict needs three baselines.
CAMPAIGNS = {
    "tiny": {"seconds": 2, "repeats": 3, "channels": 2},
    "paper": {"seconds": 40, "repeats": 3},
    "more": {"seconds": 40, "repeats": 30},
    "longer": {"seconds": 400, "repeats": 3},
    "wide": {"seconds": 40, "repeats": 3, "channels": 32},
}


def costs(scratch, layout):
    campaign = record_campaign(scratch / "campaign", **layout)
    folder, unknown = campaign.folder, scratch / "unknown.npy"
    np.save(unknown, campaign.samples(campaign.manifest.entries[-1])[: 10 * 10240])
    commands = {
        "list": ["list", folder],
        "check": ["check", folder],
        "m2dba": ["m2dba", folder],
        "m2dba --compare": ["m2dba", folder, "--compare"],
        "classify": ["classify", folder],
        "assess": ["assess", folder, unknown, "--rate", 10240],
        "assess, again": ["assess", folder, unknown, "--rate", 10240],
        "report": ["report", folder, scratch / "report.pdf"],
        "export": ["export", folder, scratch / "export"],
    }
    for name, arguments in commands.items():
        for kept in ("summaries", "results") if "again" not in name else ():
            shutil.rmtree(folder / kept, ignore_errors=True)
        yield name, command_cost(*arguments)


def main(*names):
    with tempfile.TemporaryDirectory() as scratch:
        print(f"shm --help: {command_cost('--help')[0]:.2f} s")
        print(f"shm demo: {command_cost('demo', Path(scratch) / 'demo')[0]:.2f} s")
    columns = {}
    for name in names or CAMPAIGNS:
        with tempfile.TemporaryDirectory() as scratch:
            columns[name] = dict(costs(Path(scratch), CAMPAIGNS[name]))
    print(f"{'':16}" + "".join(f"{name:>18}" for name in columns))
    for command in next(iter(columns.values())):
        cells = ("{:9.2f} s {:3.0f} MB".format(*column[command]) for column in columns.values())
        print(f"{command:16}" + "".join(cells))


if __name__ == "__main__":
    main(*sys.argv[1:])
