import subprocess
import sys

import pytest

import relook
from relook.engine.resend import judge_resend
from relook.photos import open_photo
from relook.policy.ledger import Ledger
from relook.samples import SAMPLES, Visit

each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.slug)


@pytest.mark.parametrize("visit", Visit, ids=lambda visit: visit.name)
@each_sample
def test_each_shot_gets_its_verdict(sample, visit):
    baseline = sample.shots[Visit.DAMAGE if visit is Visit.FOREIGN_OBJECT else Visit.BASELINE]
    result = relook.compare(baseline.jpeg(), sample.shots[visit].jpeg(), thermal=sample.thermal)
    assert result.verdict == sample.shots[visit].expected


@each_sample
def test_no_shot_is_taken_for_an_earlier_one_sent_again(sample):
    photos = [open_photo(shot.jpeg()) for shot in sample.shots]
    for number, photo in enumerate(photos):
        assert not any(judge_resend(photo, earlier, relook.Policy(), Ledger()) for earlier in photos[:number])


def test_a_shot_is_the_same_in_another_process_and_listing_loads_no_opencv():
    script = (
        "import sys; from relook.samples import SAMPLES; assert 'cv2' not in sys.modules;"
        "sys.stdout.buffer.write(SAMPLES[0].shots[-1].jpeg())"
    )
    drawn = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert drawn == SAMPLES[0].shots[-1].jpeg()
