import pytest

from relook.assets.records import CreatedSamples
from relook.cli.serve_process import check_first_sample
from relook.platform.backends.store import Delete
from relook.samples import SAMPLES

WALK = f"/api/subjects/sample-{SAMPLES[0].slug}/walk"


def test_loading_the_samples_again_adds_nothing_and_says_the_same(relook):
    said = check_first_sample(relook.backend)
    assert "changed: " in said
    assert check_first_sample(relook.backend) == said
    assert (len(relook.items("/subjects")), len(relook.items("/reviews"))) == (len(SAMPLES), 1)


@pytest.mark.parametrize("listed", [True, False], ids=["present format", "format 1"])
def test_a_deleted_sample_stays_deleted(relook, listed):
    check_first_sample(relook.backend)
    relook.finished(relook.call("DELETE", f"/subjects/sample-{SAMPLES[0].slug}"))
    if not listed:
        relook.backend.store.transact([Delete(CreatedSamples().key)])
    assert "was deleted" in check_first_sample(relook.backend)
    assert (len(relook.items("/subjects")), relook.items("/reviews")) == (len(SAMPLES) - 1, [])


def test_a_walk_begins_with_the_baseline_and_a_second_press_sends_nothing_new(relook):
    check_first_sample(relook.backend)
    assert relook.request("POST", f"{WALK}/damage").json() == {"detail": "Send the baseline first."}
    assert len({relook.request("POST", f"{WALK}/baseline").json()["id"] for _ in range(2)}) == 1
    assert relook.request("POST", f"{WALK}/nonsense").status_code == 404
    assert relook.request("POST", f"/api/subjects/{relook.add_subject()['subject_id']}/walk").status_code == 404
