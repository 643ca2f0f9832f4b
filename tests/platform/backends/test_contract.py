"""What every backend must do."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from relook.platform.backends import Mail
from relook.platform.backends.blobs import MissingBlob
from relook.platform.backends.store import ABSENT, Conflict, Delete, Expect, Item, Key, Put
from relook.platform.errors import TooLarge

A, B = Key("p", "a"), Key("p", "b")
HOUR = timedelta(hours=1)


def fill(store, sorts, body="{}"):
    for sort in sorts:
        store.transact([Put(Item(Key("p", sort), body))])


def everything(store, prefix="", **options):
    sorts, cursor = [], None
    while True:
        page = store.list("p", prefix, cursor=cursor, **options)
        sorts += [item.key.sort for item in page.items]
        if (cursor := page.cursor) is None:
            return sorts


def post(rig, form, data, **altered):
    return rig.http.post(form.url, data=form.fields | altered, files={"file": ("roof 1+é.jpg", data)})


def test_an_empty_store_has_nothing(store):
    assert store.get(A) is None
    assert everything(store) == []


@pytest.mark.parametrize("times", [1, 1000])
def test_an_item_comes_back_as_it_was_put(store, times):
    item = Item(Key("pärt#1", "só rt"), '{"score": 30.4, "name": "屋根"}' * times, version=7)
    store.transact([Put(item)])
    assert store.get(item.key) == item


@pytest.mark.parametrize("failing", [Put(Item(A, "2"), ABSENT), Put(Item(A, "2"), 2), Delete(A, 2), Expect(A, ABSENT)])
def test_one_failed_condition_stops_the_whole_transaction(store, failing):
    store.transact([Put(Item(A, "1"), ABSENT)])
    with pytest.raises(Conflict):
        store.transact([Put(Item(B, "1")), failing])
    assert (store.get(A).body, store.get(B)) == ("1", None)


def test_conditions_that_hold_let_all_through(store):
    fill(store, "ab")
    store.transact([Expect(A, 1), Delete(B, 1), Put(Item(Key("q", "c"), "3"), ABSENT), Delete(Key("q", "never"))])
    assert (everything(store), store.get(Key("q", "c")).body) == (["a"], "3")


def test_of_many_writers_at_once_exactly_one_wins(store):
    def claim(writer):
        try:
            store.transact([Put(Item(A, str(writer)), ABSENT)])
        except Conflict:
            return None
        return str(writer)

    with ThreadPoolExecutor(8) as pool:
        assert list(filter(None, pool.map(claim, range(16)))) == [store.get(A).body]


@pytest.mark.parametrize("limit", [1, 2, 100])
def test_a_list_keeps_to_its_prefix_in_byte_order(store, limit):
    inside = ["b#", "b#%", "b#Z", "b#_", "b#a", "b#a\x01x", "b#a a", "b#é", "b#\uff5e", "b#😀"]
    fill(store, ["a", "b", "b$", "c", *reversed(inside)])
    store.transact([Put(Item(Key("other", "b#x"), "{}"))])
    assert everything(store, "b#", limit=limit) == inside
    assert everything(store, "b#", limit=limit, reverse=True) == inside[::-1]


def test_a_cursor_need_not_be_the_key_of_an_item(store):
    fill(store, "ace")
    assert [item.key.sort for item in store.list("p", cursor="b").items] == ["c", "e"]


@pytest.mark.parametrize(
    ("cursor", "onward", "back"), [("", ["b1", "b2"], []), ("a", ["b1", "b2"], []), ("c", [], ["b2", "b1"])]
)
def test_a_cursor_may_lie_outside_the_prefix(store, cursor, onward, back):
    fill(store, ["a", "b1", "b2", "c"])
    pages = (store.list("p", "b", cursor=cursor, reverse=reverse) for reverse in (False, True))
    assert [[item.key.sort for item in page.items] for page in pages] == [onward, back]


def test_over_a_megabyte_comes_in_pages_and_whole(store):
    fill(store, "abcdefgh", body=random.Random(0).randbytes(150_000).hex())  # which no store can squeeze into one page
    assert store.list("p").cursor is not None
    assert everything(store) == list("abcdefgh")


@pytest.mark.parametrize(
    ("count", "size"), [(101, 1), (1, 400_001), (11, 390_000)], ids=["writes", "item", "transaction"]
)
def test_a_write_past_a_limit_is_refused(store, count, size):
    with pytest.raises(TooLarge):
        store.transact([Put(Item(Key("p", str(number)), "1" * size)) for number in range(count)])
    assert everything(store) == []


def test_a_transaction_touches_an_item_once(store):
    with pytest.raises(ValueError, match="only once"):
        store.transact([Put(Item(A, "1")), Expect(A, ABSENT)])


def test_a_blob_comes_back_as_it_was_put(blobs):
    assert not blobs.exists("working/a")
    with pytest.raises(MissingBlob):
        blobs.get("working/a")
    blobs.put("working/a", b"\x00\xff")
    assert (blobs.exists("working/a"), blobs.get("working/a").data) == (True, b"\x00\xff")


def test_a_deleted_blob_is_gone_in_every_version(blobs):
    blobs.put("working/a", b"first")
    version = blobs.get("working/a").version
    blobs.put("working/a", b"second")
    blobs.put("working/ab", b"another")
    for _ in range(2):
        blobs.delete("working/a")
    with pytest.raises(MissingBlob):
        blobs.get("working/a", version)
    assert (blobs.exists("working/a"), blobs.exists("working/ab")) == (False, True)


def test_a_signed_url_serves_a_picture(rig, blobs):
    blobs.put("pictures/a.jpg", b"pixels")
    response = rig.http.get(blobs.sign_download("pictures/a.jpg", HOUR))
    assert (response.content, response.headers["content-type"]) == (b"pixels", "image/jpeg")


def test_an_upload_lands_under_the_signed_key_and_starts_its_check(rig, blobs):
    assert post(rig, blobs.sign_upload("uploads/abc", 100, HOUR), b"photo").status_code == 204
    assert (blobs.get("uploads/abc").data, rig.next_walk()) == (b"photo", "abc")


def test_a_second_upload_cannot_change_the_version_that_was_read(rig, blobs):
    form = blobs.sign_upload("uploads/abc", 100, HOUR)
    post(rig, form, b"first")
    version = blobs.get("uploads/abc").version
    post(rig, form, b"second")
    assert blobs.get("uploads/abc", version).data == b"first"


def test_a_form_fixes_key_size_and_time(rig, blobs):
    if not rig.enforces_forms:
        pytest.skip("moto takes any form; tests/aws/test_deploy.py holds S3's forms to this on ministack")
    form = blobs.sign_upload("uploads/abc", 100, HOUR)
    assert post(rig, form, b"x" * 101).status_code >= 400
    assert post(rig, form, b"x", key="uploads/other").status_code == 403
    assert post(rig, blobs.sign_upload("uploads/abc", 100, -HOUR), b"x").status_code == 403
    assert not blobs.exists("uploads/abc")
    assert not blobs.exists("uploads/other")


def test_mail_reaches_its_one_address(rig):
    mail = Mail("reviewer@example.com", "Review: Dach Süd", f"Look:\nhttps://example.com/enter/{'a' * 90}#b-_c\n")
    rig.backend.notifier.notify(mail)
    assert rig.delivered() == [mail]


def test_starting_a_check_walks_it(rig):
    assert rig.backend.runner.start("abc")
    assert rig.next_walk() == "abc"


def test_the_signer_signs_for_its_public_key(rig):
    signer = rig.backend.signer
    assert signer.public_key().verify(signer.sign(b"trace"), b"trace") is None
