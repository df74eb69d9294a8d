"""The Windows calls that Python does not wrap. Import this only on Windows."""

import ctypes
import sys
import threading
from collections.abc import Callable
from ctypes import wintypes
from pathlib import Path

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = wintypes.HANDLE
_kernel.GetModuleHandleW.restype = wintypes.HMODULE
_kernel.SetThreadExecutionState.argtypes = [wintypes.DWORD]
_kernel.SetThreadExecutionState.restype = wintypes.DWORD

_READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _FILE_BASIC_INFO = 0x80, 7, 3, 0
_CTRL_CLOSE, _CTRL_LOGOFF, _CTRL_SHUTDOWN = 2, 5, 6
_WM_ENDSESSION = 0x16
_SHUT_DOWN_FIRST = 0x3FF
_ERROR_ICON = 0x10

ES_CONTINUOUS, ES_SYSTEM_REQUIRED, ES_DISPLAY_REQUIRED = 0x8000_0000, 1, 2
SESSION_WINDOW_CLASS = "SHM Desktop session"

_ConsoleHandler = ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.DWORD)
_MESSAGE = (wintypes.HWND, wintypes.UINT, wintypes.WPARAM, wintypes.LPARAM)
_WindowProcedure = ctypes.WINFUNCTYPE(wintypes.LPARAM, *_MESSAGE)
_callbacks: list[object] = []
"""Windows calls these for as long as the process lives."""


class _WindowClass(ctypes.Structure):
    _fields_ = [
        ("style", wintypes.UINT),
        ("procedure", _WindowProcedure),
        ("extra_bytes", ctypes.c_int * 2),
        ("instance", wintypes.HINSTANCE),
        ("icon_cursor_brush_menu", wintypes.HANDLE * 4),
        ("name", wintypes.LPCWSTR),
    ]


def changed_ns(path: Path) -> int:
    """When the file last changed in any way. Asking for this alone works on a locked file too."""
    opened = _kernel.CreateFileW(
        str(path), _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, 0, None
    )
    handle = wintypes.HANDLE(opened)
    if handle.value == wintypes.HANDLE(-1).value:
        raise ctypes.WinError(ctypes.get_last_error())
    try:
        info = (ctypes.c_int64 * 5)()  # Created, accessed, written, changed; attributes.
        if not _kernel.GetFileInformationByHandleEx(
            handle, _FILE_BASIC_INFO, info, ctypes.sizeof(info)
        ):
            raise ctypes.WinError(ctypes.get_last_error())
    finally:
        _kernel.CloseHandle(handle)
    return 100 * max(info[0], info[3])  # FAT keeps no time of change.


def set_execution_state(state: int) -> int:
    """What this thread needs of the PC's power; gives what it needed before."""
    return _kernel.SetThreadExecutionState(state)


def show_error(title: str, text: str) -> None:
    ctypes.WinDLL("user32").MessageBoxW(None, text, title, _ERROR_ICON)


def name_application(name: str) -> None:
    """Or else the taskbar gives the window Python's icon."""
    ctypes.WinDLL("shell32").SetCurrentProcessExplicitAppUserModelID(name)


def call_before_session_ends(last_act: Callable[[str], None]) -> None:
    """Call `last_act(reason)` on a thread of its own, after which Windows ends the process.

    A closed console is told to a handler. Logging off and shutting down are told only to windows
    once any library has loaded user32, so a hidden window listens for those.
    """

    def on_console_event(event: int) -> bool:
        if event == _CTRL_CLOSE:
            last_act("Stopped because its console was closed.")
        elif event in (_CTRL_LOGOFF, _CTRL_SHUTDOWN):
            last_act("Stopped because Windows logged off or shut down.")
        return False

    # Before the launcher is ended, which would take this process with it.
    _kernel.SetProcessShutdownParameters(_SHUT_DOWN_FIRST, 0)
    _callbacks.append(handler := _ConsoleHandler(on_console_event))
    _kernel.SetConsoleCtrlHandler(handler, True)
    ready = threading.Event()
    arguments = (lambda: on_console_event(_CTRL_SHUTDOWN), ready)
    threading.Thread(target=_listen, args=arguments, name="session-end", daemon=True).start()
    ready.wait(5)


def _listen(on_end: Callable[[], object], ready: threading.Event) -> None:
    user = ctypes.WinDLL("user32")
    user.DefWindowProcW.argtypes, user.DefWindowProcW.restype = _MESSAGE, wintypes.LPARAM

    def procedure(window: int, message: int, ending: int, details: int) -> int:
        if message == _WM_ENDSESSION and ending:
            on_end()
        return user.DefWindowProcW(window, message, ending, details)

    _callbacks.append(callback := _WindowProcedure(procedure))
    module = wintypes.HINSTANCE(_kernel.GetModuleHandleW(None))
    name = SESSION_WINDOW_CLASS
    user.RegisterClassW(ctypes.byref(_WindowClass(procedure=callback, instance=module, name=name)))
    user.CreateWindowExW(0, name, "", 0, 0, 0, 0, 0, None, None, module, None)
    ready.set()
    message = wintypes.MSG()
    while user.GetMessageW(ctypes.byref(message), None, 0, 0) > 0:
        user.DispatchMessageW(ctypes.byref(message))
