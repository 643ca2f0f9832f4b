"""The time to inspect a part beside the peer's, and to learn from many good parts. It needs PyTorch."""

import statistics
import time
from functools import partial

import cv2
import numpy as np

import relook
from eval.accuracy.dinov2 import dinov2_part
from eval.accuracy.parts import SUITES
from eval.harness import Saved, SaveOption, cpu_ms, machine, run, warm_cpu_ms
from eval.split import load_cases
from relook.photos import encode_jpeg
from relook.vision.arrays import size_of

REFERENCES = 10
MANY = 200
EVERY = 5


class PartSpeed(Saved):
    NAME = "parts-speed"
    machine: str
    photos: int
    cpu_ms: float
    peer_cpu_ms: float
    many_wall_s: float
    many_cpu_s: float
    many_cpu_ms: float  # for a part, once they are learnt

    def markdown(self) -> str:
        return (
            f"With {REFERENCES} references prepared, a part takes {self.cpu_ms:.0f} ms of CPU time, decoding included, "
            f"against the peer's {self.peer_cpu_ms:.0f} ms ({self.cpu_ms / self.peer_cpu_ms:.0%}; the mean of "
            f"{self.photos} photos). Preparing {MANY} good parts takes {self.many_wall_s:.0f} s by the clock and "
            f"{self.many_cpu_s:.0f} s of CPU time, and a part then takes {self.many_cpu_ms:.0f} ms. {self.machine}."
        )


def _many_copies(references: list[bytes]) -> list[bytes]:
    """Turned and shifted copies of the references, since no product has so many photos."""
    rng, made = np.random.default_rng(0), []
    for number in range(MANY):
        image = np.asarray(cv2.imdecode(np.frombuffer(references[number % len(references)], np.uint8), 1))
        moving = cv2.getRotationMatrix2D(rng.uniform(0, size_of(image)).tolist(), rng.uniform(-2, 2), 1)
        made.append(encode_jpeg(cv2.warpAffine(image, moving, size_of(image), borderMode=cv2.BORDER_REFLECT)))
    return made


def main(save: SaveOption = False) -> None:
    """Times the inspection of a part beside the DINOv2 peer."""
    cases = [case for case in load_cases(SUITES) if len(case.references) == REFERENCES][::EVERY]
    prepared = {references: relook.prepare(references) for references in {case.references for case in cases}}
    ours, peers = [], []
    for case in cases:
        good, photo = [each.read_bytes() for each in case.references], case.photo.read_bytes()
        by_relook = partial(relook.compare, prepared[case.references], photo, mode="part")
        ours.append(warm_cpu_ms(by_relook))
        peers.append(warm_cpu_ms(partial(dinov2_part, good, photo)))

    many, photo = _many_copies([each.read_bytes() for each in cases[0].references]), cases[0].photo.read_bytes()
    began_s, began_cpu_s = time.perf_counter(), time.process_time()
    inspect = partial(relook.compare, relook.prepare(many), photo, mode="part")
    inspect()
    found = PartSpeed(
        machine=machine(),
        photos=len(cases),
        cpu_ms=round(statistics.mean(ours), 1),
        peer_cpu_ms=round(statistics.mean(peers), 1),
        many_wall_s=round(time.perf_counter() - began_s, 1),
        many_cpu_s=round(time.process_time() - began_cpu_s, 1),
        many_cpu_ms=round(cpu_ms(inspect), 1),
    )
    found.publish(save=save)


if __name__ == "__main__":
    run(main)
