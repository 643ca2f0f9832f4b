"""An execution shows the numbers that it branched on, its Choice tests them, and the dashboard's queries find them."""

import json
import re
import sys
from dataclasses import replace
from functools import reduce

from relook.results import Decision
from tests.support.installation import engine_altered
from tests.support.scenes import LEFT, shot


def with_decision(*fields):
    return lambda found: replace(found, decisions=(*found.decisions, Decision(*fields)))


def test_an_execution_shows_each_measure_beside_its_threshold_and_the_dashboard_finds_it(cloud, capsys, monkeypatch):
    monkeypatch.setattr("functions.runtime.logger.registered_handler.stream", sys.stdout)
    view = cloud.with_baseline()
    capsys.readouterr()
    unchanged, changed = cloud.check(shot(1), view), cloud.check(shot(2, LEFT), view)
    same, review = (cloud.outputs(check)["Intake"] for check in (unchanged, changed))
    assert same["after"][0] == "Intake named"
    assert [each["route"].split()[1] for each in (same, review)] == ["same", "review"]
    assert list(same["measured"]) == ["quality", "alignment", "coverage", "change"]
    traced = [each for event in cloud.trace(unchanged)["events"] for each in event["decisions"]]
    assert all(each in traced for each in same["measured"].values())
    assert review["cause"] == review["measured"]["change"]
    assert review["cause"]["value"] >= review["cause"]["threshold"] > same["measured"]["change"]["value"]
    assert cloud.outputs(unchanged)["Record"]["outcome"] == "unchanged"

    cloud.decide(changed, confirmed=False)
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines() if '"check finished"' in line]
    assert [line["needed_person"] for line in lines] == [0, 1]
    widgets = json.loads(cloud.stack.installation.one("AWS::CloudWatch::Dashboard")["DashboardBody"])["widgets"]
    queries = " ".join(each["properties"].get("query", "") for each in widgets)
    plotted, filtered = re.findall(r"\(([a-z_.]+)[,)]", queries), re.findall(r"(\S+) in (\[.*?\])", queries)
    assert (len(set(plotted)), len(filtered)) == (7, 3)
    assert all(reduce(dict.get, field.split("."), lines[0]) >= 0 for field in plotted)
    assert all(reduce(dict.get, field.split("."), lines[0]) in json.loads(wanted) for field, wanted in filtered)


def test_the_choice_does_not_record_same_against_its_numbers(cloud):
    view = cloud.with_baseline()
    contradictions = [("closer_score", 0.31, 0.3, "suspect"), ("compared_share", 0.6, 0.7, "partly_hidden")]
    for number, decision in enumerate([*contradictions, ("agreement", None, 0.65, "unlike")], 1):
        with engine_altered(with_decision(*decision)):
            check = cloud.check(shot(number), view)
        assert cloud.outputs(check)["Intake"]["route"].endswith(" same")
        assert (check["status"], cloud.walks(check)) == ("in_review", [["Intake", "AfterIntake", "AskPerson"]])
