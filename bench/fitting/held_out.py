"""For each history, the judges of turns that were fitted without it. The benchmark scores it with those."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from memd.core.ranking.turn_ranking import TurnJudges
from memd.core.ranking.turn_weights import TURN_JUDGES

_FILE = Path(__file__).with_name("held_out.json")


def write(by_history: Mapping[str, TurnJudges]) -> None:
    _FILE.write_bytes(msgspec.json.encode(by_history) + b"\n")


def fitted_without(history: str) -> TurnJudges:
    """The shipped judges do for a history that no fit has seen."""
    known = msgspec.json.decode(_FILE.read_bytes(), type=dict[str, TurnJudges]) if _FILE.exists() else {}
    return known.get(history, TURN_JUDGES)
