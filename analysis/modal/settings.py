"""The parameters of modal identification."""

from typing import Literal, Self

from pydantic import Field, model_validator

from analysis.settings import AnalysisSettings


class ModalSettings(AnalysisSettings):
    low_hz: float | None = Field(
        None,
        ge=0,
        title="From (Hz)",
        description="The lowest frequency searched. By default, where the excitation starts.",
    )
    high_hz: float | None = Field(
        None,
        gt=0,
        title="To (Hz)",
        description="The highest frequency searched. By default, where the excitation ends.",
    )
    block_rows: int | None = Field(
        None,
        ge=2,
        le=200,
        title="Block rows",
        description="Of the Hankel matrix. By default 18 for six channels, and more for fewer.",
    )
    max_order: int | None = Field(
        None,
        ge=2,
        le=200,
        title="Highest model order",
        description="Two orders describe one mode. By default it is chosen from the data.",
    )
    most_damping: float = Field(
        0.15,
        gt=0,
        lt=1,
        title="Most damping (ratio)",
        description="A pole that is damped more than this is not counted as a mode.",
    )
    input_channel: Literal["use", "ignore"] = Field(
        "use",
        title="Input channel",
        description="Ignore it if it is a sensor on the structure itself, and not what drives it.",
    )

    @model_validator(mode="after")
    def _band_runs_upward(self) -> Self:
        if self.high_hz is not None and (self.low_hz or 0) >= self.high_hz:
            raise ValueError("The lowest frequency searched must lie below the highest")
        return self
