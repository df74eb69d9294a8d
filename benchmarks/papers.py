"""Both papers' experiments, on the simulators and, given their folder, on the measured data sets.

python -m benchmarks.papers [--data FOLDER]
"""

import argparse
from pathlib import Path

from benchmarks import classification_paper, m2dba_paper

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="holds frame/, grandstand/ and shock/")
    data = parser.parse_args().data
    for title, paper in (("M²DBA", m2dba_paper), ("Fisher and Bayes", classification_paper)):
        print(f"\n== {title}", flush=True)
        paper.main(data)
