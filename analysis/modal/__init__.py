"""Natural frequencies, damping and mode shapes. docs/methods/modes.md has the equations."""

from analysis.modal.identification import identify_modes, modes_of_responses
from analysis.modal.matching import match_modes
from analysis.modal.modes import Modes, mac
from analysis.modal.settings import ModalSettings
from analysis.modal.states import ModeChoice, RecordingModes, StateModes, modes_by_state
from analysis.modal.views import modal_fit, stabilisation_diagram

__all__ = [
    "ModalSettings",
    "ModeChoice",
    "Modes",
    "RecordingModes",
    "StateModes",
    "identify_modes",
    "mac",
    "match_modes",
    "modal_fit",
    "modes_by_state",
    "modes_of_responses",
    "stabilisation_diagram",
]
