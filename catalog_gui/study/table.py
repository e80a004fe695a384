"""All that a study does. Results are made, and laid over the datasets, in this order."""

from typing import Any

from catalog_gui.study.copies.step import COPIES, ROW_HASHES
from catalog_gui.study.descriptions.step import DESCRIPTIONS
from catalog_gui.study.facts import FACTS
from catalog_gui.study.keys.parts import KEYS, SKETCHES
from catalog_gui.study.parts import Observer, Step
from catalog_gui.study.personal_data.observer import PERSONAL_DATA
from catalog_gui.study.profiles import PROFILES

OBSERVERS: tuple[Observer[Any], ...] = (
    FACTS,
    ROW_HASHES,
    PERSONAL_DATA,
    PROFILES,  # After all that can find a column sensitive.
    SKETCHES,  # After the profile, whose dropped values it drops too.
)
STEPS: tuple[Step[Any], ...] = (
    # Each sees what those above it have learned.
    COPIES,
    DESCRIPTIONS,
    KEYS,
)
