"""Measures outlines and kinds on the held-out photos, saves the results and rewrites docs/internals/figures.md."""

import argparse

import cv2

from eval import figures
from eval.kinds import tables, trials
from eval.kinds.examples import fitting
from eval.kinds.measuring import measure
from eval.kinds.scores import Kinds
from eval.split import held_out


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m eval.kinds", description=__doc__)
    parser.add_argument("--fitting", action="store_true", help="use the fitting photos instead, and only print")
    wanted = fitting if parser.parse_args().fitting else held_out
    cv2.setNumThreads(1)
    kinds = Kinds(
        injected=measure(trials.injected(wanted)),
        planted=measure(trials.planted(wanted)),
        real=measure(trials.real(wanted)),
    )
    for each in (*map(tables.confusion, (kinds.injected, kinds.planted, kinds.real)), tables.summary(kinds)):
        print(figures.table(*each), end="\n\n")
    if wanted is held_out:
        kinds.save("kinds")
        figures.rewrite(figures.ROOT / "docs/internals/figures.md")


main()
