from typing import dataclass_transform

import msgspec


@dataclass_transform(frozen_default=True)
class Value(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """Immutable and acyclic, so the garbage collector need not walk a million of them."""
