"""`user_path.py add|remove FOLDER` changes the user's PATH, for the installer.

NSIS cuts text at 1024 letters, and so would destroy a longer PATH.
"""

import sys
import winreg


def main(action: str, folder: str) -> None:
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        folders = path.split(";") if path else []
        folders = [each for each in folders if each.casefold() != folder.casefold()]
        if action == "add":
            folders.append(folder)
        winreg.SetValueEx(key, "Path", 0, kind, ";".join(folders))


if __name__ == "__main__":
    main(*sys.argv[1:])
