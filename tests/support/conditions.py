"""Making a condition report through the API."""

from tests.support.assets import sent
from tests.support.client import until
from tests.support.scenes import LEFT, RIGHT, shot


def small_sets():
    """A wall with two new crates, a view that was not shot again, and a file that is no photo."""
    return {"a.jpg": shot(0), "gone.jpg": shot(0, place=2)}, {"b.jpg": shot(1, LEFT, RIGHT), "broken.jpg": b"nothing"}


def uploaded(client, before, after, title=""):
    """The report's path. A file whose content is None is listed and never sent."""
    sets = {"before": before, "after": after}
    listed = {side: [{"name": name} for name in files] for side, files in sets.items()}
    path = f"/condition-reports/{client.post('/condition-reports', {'title': title, **listed})['id']}"
    for each in client.get(f"{path}/uploads"):
        if (data := sets[each["side"]][each["name"]]) is not None:
            sent(client, each["form"], data)
    return path


def compared(client, path):
    client.post(f"{path}/start")
    report = until(lambda: (now := client.get(path))["status"] != "comparing" and now)
    assert report["status"] == "compared", report["error"]
    return report


def with_nothing_paired(client, name):
    """A report that takes no time to make. Its title and its files have this name."""
    return compared(client, uploaded(client, {name: shot(0)}, {name: b"nothing"}, name))
