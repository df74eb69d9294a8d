import numpy as np

from shm_desktop.campaign import archive
from shm_desktop.campaign.layout import Layout
from shm_desktop.inspection.assess import assess_files
from shm_desktop.inspection.field import open_for_assessment
from shm_desktop.inspection.reference import export_reference
from shm_desktop.report.export import export_campaign


def test_a_field_laptop_exports_its_archived_measurements_too(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "AT_HAND", 1)
    export_reference(demo, tmp_path / "site.shmref")
    field, paths = open_for_assessment(tmp_path / "site.shmref"), []
    for entry in demo.manifest.entries[:3]:
        paths.append(tmp_path / f"{entry.id}.npy")
        np.save(paths[-1], demo.samples(entry)[:20_000])
    assess_files(field, paths, layout=Layout(rate=10240))
    assert len(field.manifest.entries) == 1
    assert len(export_campaign(field, tmp_path / "out", ["tdms"]).files) == 3
