"""The base of every analysis's parameters."""

from pydantic import BaseModel, ConfigDict


class AnalysisSettings(BaseModel):
    """Each field has a `title` and a `description`, which the window shows as label and tooltip.

    A default of None means "chosen from the data".
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
