"""Standard output that behaves alike on every system."""

import errno
import io
import sys
from typing import Any


class _Pipe(io.FileIO):
    _broken = False

    def write(self, content: Any) -> int:
        if self._broken:  # Or else what is left in the buffer would fail again as Python exits.
            return len(content)
        try:
            return super().write(content)
        except OSError as error:
            if error.errno in (errno.EINVAL, errno.EPIPE):  # Windows says either of a closed pipe.
                self._broken = True
                raise BrokenPipeError(errno.EPIPE, "The pipe is closed") from None
            raise


def prepare_streams() -> None:
    """A closed pipe then ends the command quietly, and no letter is an error."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if (
            sys.platform == "win32"
            and stream is getattr(sys, f"__{name}__")
            and not stream.isatty()
        ):
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            setattr(
                sys, name, stream := io.TextIOWrapper(pipe, stream.encoding, line_buffering=True)
            )
        # Redirected output may be in a code page, which lacks most of the world's letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
