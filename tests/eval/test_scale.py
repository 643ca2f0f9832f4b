import sqlite3
from contextlib import closing

from eval.speed.scale import LIMIT_MS, Timing, measure


def test_the_benchmark_seeds_what_it_says_and_counts_what_is_late(tmp_path):
    scale = measure(tmp_path, assets=100, checks=2000, requests=2)
    with closing(sqlite3.connect(tmp_path / "data/records.sqlite")) as table:
        count = "SELECT sum(part = 'subjects#asset'), sum(sort = 'check') FROM items"
        assert table.execute(count).fetchone() == (100, 2000)

    quick = Timing(first_ms=1, median_ms=1, slowest_ms=1)
    for timed in (*scale.pages, *scale.routes):
        timed.administrator = timed.one_site = quick
    assert "Every request was answered within" in scale.markdown()
    scale.routes[3].one_site = Timing(first_ms=LIMIT_MS + 1, median_ms=1, slowest_ms=1)
    assert "1 had a request that took longer" in scale.markdown()
