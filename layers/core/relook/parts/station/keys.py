"""The terminal's keyboard, which is also where a hand scanner types."""

import logging
from collections.abc import Iterable

from pydantic import ValidationError

from relook.parts.station.desk import Desk
from relook.platform.errors import TooLate
from relook.platform.inputs import Name, Site, explain
from relook.platform.records import Value

log = logging.getLogger(__name__)


class Labels(Value):
    lot: Name | None = None
    serial: Site | None = None


def read_keys(lines: Iterable[str], desk: Desk, *, scripted: bool) -> None:
    """`lot NAME` names the lot. Enter takes a part, and so does a serial, unless parts come by themselves."""
    for line in map(str.strip, lines):
        try:
            if line.lower().startswith(("lot ", "lot:")):
                desk.label(Labels(lot=line[4:]).lot)
                log.info("Lot %s.", desk.lot)
            elif desk.instruction and not line:
                desk.carry_on()
            elif line and not desk.serial_takes:
                desk.label(serial=Labels(serial=line).serial)
            else:
                desk.order(serial=Labels(serial=line or None).serial, queued=scripted)
        except ValidationError as error:
            log.warning("%s", explain(error))
        except TooLate as refusal:
            log.warning("%s", refusal)
