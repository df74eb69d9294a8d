"""A settings model's fields as text that a user types."""

from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from shm_desktop.errors import UserError
from shm_desktop.gui.widgets.numbers import number_text, parse_number


def literal_choices(field: FieldInfo) -> tuple[str, ...]:
    return get_args(field.annotation) if get_origin(field.annotation) is Literal else ()


def accepts_none(field: FieldInfo) -> bool:
    return type(None) in _kinds(field.annotation)


def field_text(value: Any) -> str:
    if isinstance(value, int | float):
        return number_text(value)
    if isinstance(value, dict):
        return "; ".join(f"{name}={number_text(number)}" for name, number in value.items())
    if isinstance(value, tuple):
        return "; ".join(
            ":".join(map(number_text, v)) if isinstance(v, tuple) else field_text(v) for v in value
        )
    return "" if value is None else str(value)


def field_value(text: str, field: FieldInfo) -> Any:
    """For the model to validate. Text that does not parse is refused, never dropped."""
    title, text, kinds = field.title or "", text.strip(), _kinds(field.annotation)
    origin = get_origin(field.annotation)
    parts = [part.strip() for part in text.split(";") if part.strip()]
    if origin is dict:
        pairs = (part.rpartition("=") for part in parts)
        return {name.strip(): parse_number(number, title) for name, _, number in pairs}
    if origin is tuple and float in kinds:
        points = text.replace(";", " ").split()
        if get_origin(get_args(field.annotation)[0]) is not tuple:
            return tuple(parse_number(point.rstrip(","), title) for point in points)
        return [[parse_number(number, title) for number in point.split(":")] for point in points]
    if origin is tuple:
        return parts
    if not text and accepts_none(field):
        return None
    if kinds & {int, float}:
        if not text:
            raise UserError(f"{title} needs a number.")
        return parse_number(text, title)
    return text


def _kinds(annotation: Any) -> set[Any]:
    """The plain types within an annotation."""
    if isinstance(annotation, type):
        return {annotation}
    return {kind for argument in get_args(annotation) for kind in _kinds(argument)}
