from acquisition.backends.simulator import Conditions
from analysis.classification import ClassifySettings
from analysis.cleansing import Cleansing
from shm_desktop.campaign.presets import new_campaign
from shm_desktop.methods.classification.run import run_classify
from shm_desktop.recording.record import campaign_rig, prepare_run, record
from shm_desktop.results.store import latest

CHARTS = [
    *("fisher-projections", "fisher-probabilities", "bayes-probabilities"),
    *("fisher-confusion", "bayes-confusion", "roc", "cluster-check", "state-separation"),
]


def chain_campaign(folder, bumpers):
    """`bumpers` says, for each state's recordings, whether the bumper was really in."""
    campaign = new_campaign(folder, "damage")
    plan = [(state, bumper) for state, each in bumpers.items() for bumper in each]
    for seed, (state, bumper) in enumerate(plan):
        rig, conditions = campaign_rig(campaign.manifest), Conditions(bumper=bumper)
        record(campaign, prepare_run(rig, 8, conditions=conditions, fast=True, seed=seed), state)
    return campaign


def test_the_demo_is_classified_filled_in_and_kept(demo):
    partials = []
    result = run_classify(demo, on_partial=partials.append)

    count = len(demo.manifest.recordings)
    assert result.data["fisher"]["correct"] == result.data["bayes"]["correct"] == count
    assert result.data["clusters"]["indistinct"] == result.notices == []
    assert [chart.key for chart in result.charts] == CHARTS
    assert len(partials[0].data["fisher"]["recordings"]) == 6
    assert partials[0].headline.startswith("So far")
    assert latest(demo, "classify").data == result.data

    with demo.edit() as manifest:
        manifest.cleansing = Cleansing(high_pass_hz=100, decimate=2, omit_channels=["R3"])
    assert result.is_out_of_date(demo.manifest)
    cleansed = run_classify(demo).data
    assert (cleansed["window"], len(cleansed["responses"])) == (5120, 5)
    assert cleansed["fisher"]["correct"] == count


def test_the_command_gives_the_papers_table(shm, tmp_path):
    chain_campaign(tmp_path, {"undamaged": [False] * 5, "damaged": [True] * 5})

    text = shm.text("classify", tmp_path)
    assert "10 of 10 recordings, and Bayes for 10." in text
    assert all(words in text for words in ("AR Fisher", "ARX Bayes", "SIMULATED"))

    options = ["--features", "arx", "--response", "mass 6", "--window", 256, "--nk", 2]
    found = shm.json("classify", tmp_path, *options, "--prior", "damaged=0.25")
    assert (found["window"], found["responses"]) == (256, ["Mass 6"])
    assert found["orders"] == {"na": 4, "nb": 3, "nk": 2}
    assert found["priors"] == {"undamaged": 0.75, "damaged": 0.25}
    assert found["comparison"]["features"] == "ar"
    for name in ("fisher", "bayes"):
        rows = found[name]["recordings"]
        assert [row["id"] for row in rows] == [f"r{number:04d}" for number in range(1, 11)]
        assert all(row["predicted"] == row["state"] for row in rows)

    assert "is the input channel" in shm.fails("classify", tmp_path, "--response", "Force")
    assert "STATE=PROBABILITY" in shm.fails("classify", tmp_path, "--prior", "0.3")


def test_a_mislabelled_recording_is_named(tmp_path):
    bumpers = {"undamaged": [False] * 4, "damaged": [True, False, True, True]}
    result = run_classify(chain_campaign(tmp_path, bumpers))
    assert result.headline.endswith("1 looks mislabelled.")
    assert result.notices[0].startswith("r0006 (damaged) looks like undamaged")
    assert result.data["clusters"]["mislabelled"] == ["r0006"]


def test_single_recordings_of_one_state_get_both_cautions(tmp_path):
    campaign = chain_campaign(tmp_path, {"undamaged": [False], "damaged": [False]})
    result = run_classify(campaign, ClassifySettings(choose_orders="bic"))
    assert result.data["optimistic"]
    assert "optimistic" in result.notices[0]
    assert "do not clearly tell undamaged from damaged" in result.notices[1]


def test_one_short_recording_is_left_out_and_changes_nothing(demo):
    before = run_classify(demo)
    record(demo, prepare_run(campaign_rig(demo.manifest), 0.5, fast=True, seed=0), "LS2")
    after = run_classify(demo)
    assert after.data == before.data
    assert "too short beside the others" in after.notices[0]
