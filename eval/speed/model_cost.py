"""What the verifier's real requests would cost at the default model's list price. No model is called."""

import io
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from unittest import mock

import numpy as np
import PIL.Image
from pydantic import BaseModel

from eval.harness import Saved, SaveOption, run, table
from relook.model import crops as framing
from relook.model import metered, verifier
from relook.model.calls import Advisor
from relook.model.errors import NoAnswer
from relook.model.settings import Settings
from relook.photos import WORKING_PX

PATCH_PX = 28  # Claude counts a token for each patch of a picture
CHARS_PER_TOKEN = 2.5  # on the dear side for English and JSON
ANSWER_TOKENS = 100
THOUGHT_TOKENS = 400  # a guess, which is why the limit is priced too
CLAIM = "The old battery is out of its tray, and both of its leads lie free, apart from each other and from the case."


class Priced(BaseModel):
    question: str
    picture_tokens: int
    text_tokens: int
    usd_per_100: list[float]  # estimated, and at the reply limit


class ModelCost(Saved):
    NAME = "model-cost"
    questions: list[Priced]

    def markdown(self) -> str:
        prices = ("$ per 100, estimated", "$ per 100, at the reply limit")
        rows = [
            (each.question, each.picture_tokens, each.text_tokens, *(f"{usd:.2f}" for usd in each.usd_per_100))
            for each in self.questions
        ]
        return table(("Question", "Picture tokens", "Text tokens", *prices), rows)


def main(save: SaveOption = False) -> None:
    """Prices the largest request of each kind. No model is called."""
    advisor = Advisor(Settings.model_validate({"RELOOK_MODEL": "bedrock"}), take=lambda _cap: None)
    photo = np.zeros((WORKING_PX * 3 // 4, WORKING_PX, 3), np.uint8)
    crops = framing.step_pictures(photo, photo, (0, 0, 1, 1))  # a smaller zone costs less
    questions: dict[str, Callable[[], object]] = {
        "A step": lambda: verifier.verify_step(advisor, CLAIM, crops, aligned=True),
        "A step, not aligned": lambda: verifier.verify_step(
            advisor, CLAIM, framing.unaligned_pictures(photo, photo), aligned=False
        ),
        "A job's first photo": lambda: verifier.look_for_hazards(advisor, framing.photo_pictures(photo)),
        "A doubtful region": lambda: verifier.second_opinion(advisor, crops),
    }
    cost = ModelCost(questions=[])
    for name, question in questions.items():
        pictures, text, limit = _tokens(question)
        written = (ANSWER_TOKENS + THOUGHT_TOKENS, limit)
        usd = (advisor.settings.priced(pictures + text, tokens).micro_usd / 10_000 for tokens in written)
        cost.questions.append(Priced(question=name, picture_tokens=pictures, text_tokens=text, usd_per_100=list(usd)))
    cost.publish(save=save)


def _tokens(question: Callable[[], object]) -> tuple[int, int, int]:
    """The tokens of the pictures and of the text that the provider is sent, and the most that a reply may hold."""
    with mock.patch.object(metered, "provider") as provider, mock.patch("relook.model.calls.log"):
        provider.return_value.stream.side_effect = NoAnswer("failed")
        with suppress(NoAnswer):
            question()
    [message], _tools, system = provider.return_value.stream.call_args.args
    blocks: list[Any] = message["content"]
    sizes = [PIL.Image.open(io.BytesIO(b["image"]["source"]["bytes"])).size for b in blocks if "image" in b]
    pictures = sum(math.ceil(width / PATCH_PX) * math.ceil(height / PATCH_PX) for width, height in sizes)
    chars = len(system) + sum(len(block.get("text", "")) for block in blocks)
    return pictures, math.ceil(chars / CHARS_PER_TOKEN), provider.call_args.args[1]


if __name__ == "__main__":
    run(main)
