"""The light and dark looks."""

from dataclasses import asdict
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from shm_desktop.charts.theme import DARK, LIGHT, Theme, font, load_font
from shm_desktop.resource_files import resource


def current_theme() -> Theme:
    return DARK if QApplication.palette().window().color() == QColor(DARK.window) else LIGHT


def apply_theme(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if application.styleSheet() and theme == current_theme():
        return
    if not application.styleSheet():
        load_font()
        application.setStyle("Fusion")
    colours = asdict(theme) | {
        f"{name}_tint": theme.tint(getattr(theme, name), 0.12).name()
        for name in ("accent", "good", "alarm")
    }
    colours["warning_tint"] = theme.tint(DARK.warning, 0.2).name()  # Dark amber would tint brown.
    colours["selection"] = theme.tint(theme.accent, 0.2).name()
    colours["disabled"] = theme.tint(theme.muted, 0.6).name()
    application.setPalette(_palette(theme, colours["disabled"]))
    sheet = Template(resource("window.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(colours, icons=resource("icons").as_posix()))
    # Last, since on Windows each change of style gives menus and tables the system's font again.
    application.setFont(font(13))


def _palette(theme: Theme, disabled: str) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    texts = (role.WindowText, role.Text, role.ButtonText)
    for roles, colour in (
        ((*texts, role.ToolTipText), theme.text),
        ((role.Base, role.ToolTipBase), theme.surface),
        ((role.AlternateBase,), theme.window),
        ((role.Highlight, role.Link, role.Accent), theme.accent),
        ((role.HighlightedText,), theme.on_accent),
        ((role.PlaceholderText,), theme.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(disabled))
    return palette
