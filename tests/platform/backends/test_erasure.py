import pytest

from relook.admin.erasure import erase
from relook.admin.people import owner
from relook.assets.register import NewSubject, NewView, create_subject
from relook.checks.records.photos import upload_key
from relook.checks.records.subjects import DUE, SubjectEntry, SubjectList, TagClaim
from relook.checks.starting import NewCheck, begin_check
from relook.platform.access import Caller
from relook.platform.backends.blobs import MissingBlob
from relook.platform.records import Timer


def test_an_erased_subject_leaves_no_record_and_no_version_of_a_blob(rig, store, blobs):
    backend, caller = rig.backend, Caller(owner(rig.backend))
    views = tuple(NewView(name=str(number), interval_days=1) for number in range(32))
    subject = create_subject(backend, caller, NewSubject(name="Wall", tag="W-1", views=views))
    checks = [begin_check(backend, caller, NewCheck(subject_id=subject.id))[0] for _ in range(2)]
    versions = []
    for key in (upload_key(checks[0].id), f"pictures/{checks[1].id}-marked.jpg", f"staging/{subject.id}/a") * 2:
        blobs.put(key, b"photo")
        versions.append((key, blobs.get(key).version))
    blobs.put(neighbour := upload_key(checks[0].id[:-1] + "x"), b"another's")

    erase(backend, subject.id)
    for key, version in versions:
        with pytest.raises(MissingBlob):
            blobs.get(key, version)
    assert blobs.exists(neighbour)
    lists = (SubjectEntry.all(SubjectList.ASSET), DUE, Timer.all("checks"), TagClaim.at("W-1", ""))
    places = (subject.key, checks[0].key, checks[1].key, *lists)
    assert [item for place in places for item in store.list(place.partition).items] == []
