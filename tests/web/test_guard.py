import pytest


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("127.0.0.1", 200), ("[::1]:80", 200), ("rebound.example", 400), ("[", 400), ("", 400)],
)
def test_only_our_own_names_are_answered(relook, host, status):
    assert relook.http.get("/healthz", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 201),
        ({"Sec-Fetch-Site": "same-origin"}, 201),
        ({"Origin": "http://localhost"}, 201),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_another_site_cannot_use_the_cookie(relook, headers, status):
    assert relook.browser(relook.key).post("/api/subjects", json={"name": "A"}, headers=headers).status_code == status


def test_a_request_that_is_too_large_or_of_unknown_size_is_refused_unread(relook):
    assert relook.http.post("/api/subjects", content=b" " * 1_000_001).status_code == 413
    assert relook.http.post("/uploads", headers={"Content-Length": "101000000"}).status_code == 413
    assert relook.http.post("/uploads", content=iter([b"x"])).status_code == 411


@pytest.mark.parametrize("path", ["/", "/enter", "/nothing", "/api/subjects"])
def test_every_answer_carries_the_policy_and_is_not_cached(relook, path):
    headers = relook.http.get(path).headers
    assert "default-src 'none'; script-src 'self' 'wasm-unsafe-eval';" in headers["content-security-policy"]
    assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")
