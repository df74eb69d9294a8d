"""The parameters of M²DBA."""

from typing import Literal

from pydantic import Field

from analysis.settings import AnalysisSettings

Kernel = Literal["binet-cauchy", "projection"]
KERNEL_NAMES: dict[Kernel, str] = {"binet-cauchy": "Binet–Cauchy", "projection": "Projection"}


class M2dbaSettings(AnalysisSettings):
    segment: int | None = Field(
        None,
        ge=8,
        title="Segment (samples)",
        description="Each segment gives one subspace. By default 20 480, or less for short "
        "recordings.",
    )
    blocks: int | None = Field(
        None,
        ge=2,
        title="Hankel blocks",
        description="Block rows and columns of the Hankel matrix, p = q. By default the paper's "
        "10, or more for one or two channels.",
    )
    rank: int | None = Field(
        None,
        ge=1,
        title="Rank",
        description="The dimension of each subspace. By default the largest that repeats across "
        "the baseline's segments.",
    )
    penalty: float | None = Field(
        None,
        gt=0,
        title="Penalty C",
        description="The most weight that one segment may have in its state's centre. By default "
        "it is searched for where states have severities; otherwise all segments weigh the same.",
    )
    kernel: Kernel = Field(
        "binet-cauchy",
        title="Kernel",
        description="Binet–Cauchy is the paper's, and the more sensitive. Projection still tells "
        "degrees of gross damage apart.",
    )
