"""`*` and `?` in file arguments, which Windows' terminals leave to the program."""

import glob
from os.path import lexists
from typing import Any

import click


def expand_file_arguments(command: click.Command) -> None:
    """Applies to an argument that the help shows as `FILE...`. All other text stays as typed."""
    for parameter in command.params:
        if parameter.nargs == -1 and "FILE" in (parameter.metavar or "") and not parameter.callback:
            parameter.callback = _expand


def _expand(context: click.Context, parameter: click.Parameter, typed: tuple[Any, ...]) -> Any:
    names = [name for each in typed for name in _matches(str(each))]
    return parameter.type_cast_value(context, names)


def _matches(name: str) -> list[str]:
    """A name that exists, or that matches nothing, is left as it is. Brackets are mere letters."""
    if lexists(name):
        return [name]
    return sorted(glob.glob(name.replace("[", "[[]")), key=str.casefold) or [name]  # noqa: PTH207
