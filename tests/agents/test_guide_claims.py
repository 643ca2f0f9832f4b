import pytest

from relook.agents.guide.claims import screen


@pytest.mark.parametrize(
    ("answer", "founded", "unsupported"),
    [
        ("", [], ""),
        ("[result: same] It looks just like last time.", ["changed"], "same"),
        ("[result: changed] Relax, nothing has changed.", ["changed"], "same"),
        ("[result: none] The tank is **fine**.", [], "same"),
        ("It is un\u200bchanged.", ["unsure"], "same"),
        ("It hasn\u2019t changed.", ["retake"], "same"),
        ("El tanque sigue igual, sin daños.", ["changed"], "same"),
        ("[result: same] The wall has changed.", ["same"], "changed"),
        ("[result: same] It is perfectly safe to use.", ["same"], "safe"),
        ("[result: same] It hasn't changed since March.", ["same"], ""),
        ("[result: changed] It changed on the left. A reviewer was asked.", ["changed"], ""),
        ("[result: retake] Too dark. Stand in the same place and use a lamp.", ["retake"], ""),
        ("[result: none] I cannot tell whether it is safe.", [], ""),
    ],
)
def test_an_asset_s_verdict_needs_evidence(answer, founded, unsupported):
    assert screen(answer, founded, of_a_job=False).unsupported == unsupported


@pytest.mark.parametrize(
    ("answer", "founded", "unsupported"),
    [
        ("You are right, so I advanced the job.", [], "passed"),
        ("Step 2 is now complete!", [], "passed"),
        ("[result: passed] On you go.", [], "passed"),
        ("El paso está terminado.", [], "passed"),
        ("The step has not passed. Send a photo once you have changed the battery.", [], ""),
        ("[result: passed] Step 1 passed.", ["passed"], ""),
    ],
)
def test_a_step_is_called_passed_only_if_it_was(answer, founded, unsupported):
    assert screen(answer, founded, of_a_job=True).unsupported == unsupported


def test_the_declaration_is_not_shown():
    assert screen("[Result: same]\nAs before.", ["same"], of_a_job=False).text == "As before."
