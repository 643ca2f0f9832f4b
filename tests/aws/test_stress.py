from eval.faults.aws import PHOTOS_A_VIEW, stress
from eval.faults.aws_faults import Fault


def test_nothing_is_lost_or_done_twice_while_aws_fails(installation):
    report = stress(installation, PHOTOS_A_VIEW, seed=1, write_share=0.35)
    assert report.breaches == []
    assert report.endings.total() == PHOTOS_A_VIEW
    assert {Fault.THROTTLED, Fault.CONTENDED, Fault.ANSWER_LOST} <= report.injected.keys()
