"""Every figure of docs/speed.md, with its baselines. Run it alone, on a screen or under xvfb-run.

python -m benchmarks.speed [PART...]
"""

import subprocess
import sys

from benchmarks.timing import as_users_have_it

PARTS = (
    "m2dba_speed",
    "classification_speed",
    "campaign_speed",
    "inspection_speed",
    "features_speed",
    "window_speed",
    "recording_limits",
    "hardware_speed",
    "commands_speed",
    "formats_speed",
)

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        print(f"\n== {part}", flush=True)
        # The program sets this itself. M²DBA's alternative is tried both with and without it.
        threads = {} if part == "m2dba_speed" else {"OPENBLAS_NUM_THREADS": "1"}
        subprocess.run(
            [sys.executable, "-m", f"benchmarks.{part}"],
            env=as_users_have_it() | threads,
            check=True,
        )
