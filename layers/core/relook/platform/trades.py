"""The licensed trades that a person can be qualified for, and their names."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, Field

from relook.messages import Message


class Trade(StrEnum):
    MAINS = "mains"
    GAS = "gas"
    ROOFING = "roofing"
    STRUCTURAL = "structural"
    REFRIGERANT = "refrigerant"
    ASBESTOS = "asbestos"
    LIFE_SAFETY = "life_safety"


TRADE_NAMES = {
    Trade.MAINS: Message("Mains wiring"),
    Trade.GAS: Message("Gas and flues"),
    Trade.ROOFING: Message("Roofs"),
    Trade.STRUCTURAL: Message("Structures"),
    Trade.REFRIGERANT: Message("Refrigerant"),
    Trade.ASBESTOS: Message("Asbestos and lead paint"),
    Trade.LIFE_SAFETY: Message("Lifts and fire protection"),
}


def in_order(trades: Iterable[Trade]) -> tuple[Trade, ...]:
    """The trades, each once, in the order in which pages list them."""
    return tuple(sorted(set(trades), key=list(Trade).index))


Trades = Annotated[tuple[Trade, ...], Field(max_length=len(Trade)), AfterValidator(in_order)]


def trade_list(trades: Iterable[Trade]) -> Message:
    return Message.joined((TRADE_NAMES[trade] for trade in trades), ", ")
