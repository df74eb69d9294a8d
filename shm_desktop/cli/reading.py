"""The options of every command that reads other programs' files."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from shm_desktop.cli.common import channel_list

_ROW, _ROW_OR_NONE = click.IntRange(1), click.IntRange(0)
_OPTIONS: dict[str, dict[str, Any]] = {
    "--rate": {
        "type": float,
        "metavar": "HZ",
        "help": "Where the file states none, or it was guessed.",
    },
    "--channels": {"metavar": "A,B", "help": "Read only these, in this order."},
    "--group --variable": {"metavar": "NAME", "help": "The group, sheet or variable to read."},
    "--join": {"is_flag": True, "help": "The files, or one file's groups, are one recording."},
    "--by-position": {"is_flag": True, "help": "Match channels by their order, not their names."},
    "--encoding": {"metavar": "NAME", "help": "Such as utf-8, cp1252, gbk or shift_jis."},
    "--separator": {"metavar": "MARK", "help": "comma, semicolon, tab, space or a character."},
    "--decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "--header-row": {"type": _ROW_OR_NONE, "metavar": "N", "help": "Of the names; 0 for none."},
    "--units-row": {"type": _ROW_OR_NONE, "metavar": "N", "help": "Of the units; 0 for none."},
    "--first-row": {"type": _ROW, "metavar": "N", "help": "The first row of samples."},
    "--last-row": {"type": _ROW, "metavar": "N", "help": "The last row of samples."},
    "--time-column": {"metavar": "COLUMN", "help": "Its name or number, or none."},
    "--time-unit": {"metavar": "UNIT", "help": "Of the time column: s, ms, us, ns or min."},
    "--unit": {"metavar": "UNIT", "help": "Of channels for which the file states none, or two."},
    "--orientation": {
        "metavar": "HOW",
        "help": "Channels are columns, or rows. For a 3-D array, its axes in order, such as "
        "samples,channels,recordings.",
    },
    "--states-from": {
        "metavar": "COLUMN",
        "help": "The column or variable of labels that divides a file into states, or none.",
    },
    "--forget-layout": {"is_flag": True, "help": "Guess again, whatever the campaign remembers."},
}


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them to the command as one argument: `layout`, a `Layout`."""

    @wraps(command)
    def with_layout(**options: Any) -> None:
        from shm_desktop.campaign.layout import Layout

        parts = {name: options.pop(name) for name in Layout.model_fields}
        parts["channels"] = channel_list(parts["channels"])
        given = {name: part for name, part in parts.items() if part not in (None, "")}
        command(layout=Layout(**given), **options)

    for names, details in reversed(_OPTIONS.items()):
        click.option(*names.split(), **details)(with_layout)
    return with_layout
