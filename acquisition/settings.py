"""The base of everything that describes a rig."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Immutable and strict: a misspelt or unparsable limit is refused, never dropped."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def changed(self, **changes: Any) -> Self:
        """A validated copy."""
        return self.model_validate({**dict(self), **changes})
