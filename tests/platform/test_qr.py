import pytest

from relook.platform.qr import label_text, subject_in


def test_a_label_names_its_subject():
    assert subject_in(label_text("tank-7")) == "tank-7"


@pytest.mark.parametrize(
    "text", ["", "relook:", "https://example.com/relook:a", "relook:a b", "relook:../a", "relook:a\n"]
)
def test_anybody_elses_code_names_nothing(text):
    assert subject_in(text) is None


def test_a_label_that_could_not_be_read_back_is_not_made():
    with pytest.raises(ValueError, match="not a subject id"):
        label_text("tank 7")
