"""Process-wide settings that must be made before NumPy is imported."""

import os


def use_one_blas_thread() -> None:
    """Our matrices are small. On a busy PC, BLAS threads waiting for each other stall the drive."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
