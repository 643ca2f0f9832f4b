import math

import pytest
from pydantic import ValidationError

from relook import Kind, Policy, Severity
from relook.policy.kinds import UNNAMED, Extent, Naming, judge_severity
from relook.policy.ledger import Ledger
from relook.results import Role

SMALL, SIZEABLE, LARGE, LONG = Extent(0.001, 0.04), Extent(0.02, 0.2), Extent(0.1, 0.3), Extent(0.001, 0.6)


def severity(kind, extent=SMALL, role=Role.WATCH, confidence=1.0, **overrides):
    policy = Policy.model_validate({"severity": overrides}).severity
    naming = UNNAMED if kind is Kind.OTHER else Naming(kind, confidence)
    return judge_severity(naming, extent, role, policy, Ledger())


@pytest.mark.parametrize("kind", Kind)
def test_a_larger_change_never_matters_less(kind):
    ranks = [severity(kind, extent).rank for extent in (SMALL, SIZEABLE, LARGE)]
    assert ranks == sorted(ranks)


@pytest.mark.parametrize("kind", Kind)
def test_the_zone_bounds_the_severity(kind):
    assert severity(kind, role=Role.CRITICAL) is Severity.CRITICAL
    assert severity(kind, role=Role.KEEP).rank >= Severity.HIGH.rank
    assert severity(kind, LARGE, role=Role.WORK) is Severity.MEDIUM


def test_only_small_soiling_is_low():
    cases = [(kind, extent) for kind in Kind for extent in (SMALL, SIZEABLE, LARGE, LONG)]
    assert [case for case in cases if severity(*case) is Severity.LOW] == [(Kind.SOILING, SMALL)]


def test_a_long_thin_change_is_large():
    assert severity(Kind.STAIN, LONG) is severity(Kind.STAIN, LARGE) is Severity.HIGH


@pytest.mark.parametrize("confidence", [0.6, math.nan])
def test_a_kind_in_doubt_is_never_low(confidence):
    assert severity(Kind.SOILING, confidence=confidence) is Severity.MEDIUM


def test_no_override_makes_an_unnamed_change_low():
    assert severity(Kind.OTHER, other=["low"] * 3) is Severity.MEDIUM
    assert severity(Kind.OTHER, role=Role.WORK, work_zone_at_most="low") is Severity.MEDIUM


def test_a_subject_overrides_one_row_and_keeps_the_rest():
    row = {"rust": ["low", "high", "critical"]}
    assert (severity(Kind.RUST, **row), severity(Kind.RUST, LARGE, **row)) == (Severity.LOW, Severity.CRITICAL)
    assert severity(Kind.CRACK, **row) is Severity.HIGH


@pytest.mark.parametrize("row", [{"rust": ["low"]}, {"rust": ["low", "low", "dire"]}, {"dent": ["low"] * 3}])
def test_a_malformed_row_is_refused(row):
    with pytest.raises(ValidationError):
        severity(Kind.RUST, **row)
