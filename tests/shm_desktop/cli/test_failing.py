import json
import os
import signal
import sys

import numpy as np
import pytest

from shm_desktop.cli.common import drawing_progress


def test_a_console_that_lacks_the_letters_still_gets_the_table(shm, tmp_path, monkeypatch):
    shm.text("new", tmp_path / "c")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "\\u677e" in shm.text("state", tmp_path / "c", "松动")


@pytest.mark.parametrize("arguments", [["list", "absent"], ["m2dba", "c", "--rank", "x"]])
def test_a_failure_is_one_json_document_too(shm, arguments):
    with shm.start(*arguments, "--json") as process:
        output, errors = process.communicate()
    assert process.returncode
    assert json.loads(output)["error"] in errors


@pytest.mark.skipif(sys.platform != "linux", reason="Wine, like Windows, names files in text alone")
def test_file_names_that_are_no_text(shm, tmp_path):
    folder, path = (tmp_path / os.fsdecode(name) for name in (b"Pr\xfcf", b"Pr\xfcf.npy"))
    np.save(path, np.random.default_rng(0).standard_normal((500, 2)))
    (entry,) = shm.json("import", folder, path, "--state", "BS", "--rate", 50)["recordings"]
    (verdict,) = shm.json("assess", folder, path, "--rate", 50)["assessments"]
    assert entry["source"] == verdict["source"][-8:] == "Pr?f.npy"


def test_ctrl_c_while_drawing_waits_for_the_next_step():
    with drawing_progress() as progress:
        signal.raise_signal(signal.SIGINT)
        with pytest.raises(KeyboardInterrupt):
            progress(0.5, "Drawing")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
