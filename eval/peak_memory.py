"""Compares two files in a fresh process, closer look included, and prints its peak memory in MB. Linux only."""

import sys

from eval.interfaces.meter import peak_mb
from relook import engine
from relook.engine.staged import comparer_for
from relook.photos import open_photo


def main(baseline: str, photo: str) -> None:
    looks = comparer_for(engine.prepare(baseline), open_photo(photo), engine.Settings())
    looks.closer(looks.first())
    print(peak_mb("self"))


if __name__ == "__main__":
    main(*sys.argv[1:])
