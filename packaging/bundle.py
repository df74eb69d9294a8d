"""Turns FOLDER/runtime, a Windows Python with the program in it, into what is installed."""

import io
import json
import re
import shutil
import sys
import zipfile
from importlib.metadata import Distribution, distributions
from pathlib import Path

import distlib
import resvg_py
from PIL import Image

HERE = Path(__file__).parent
PROJECT = HERE.parent
ICON_PIXELS = (16, 24, 32, 48, 64, 256)

UNUSED_IN_PYTHON = """
    bin conda-meta etc include libs Library Scripts share Tools *.pdb
    api-ms-win-*.dll ucrtbase.dll
    DLLs/*.pdb DLLs/_test* DLLs/_ctypes_test* DLLs/xxlimited* DLLs/_tkinter* DLLs/tcl* DLLs/tk*
    Lib/ensurepip Lib/idlelib Lib/test Lib/tkinter Lib/turtledemo Lib/venv
"""  # The second line is the C runtime, which is a part of Windows 10.
UNUSED_IN_PACKAGES = """
    bin .lock */direct_url.json pyqtgraph/examples
    **/tests **/__pycache__ **/*.pyi **/*.pxd **/*.pyx **/*.lib **/*.a **/*.h **/*.cpp
"""
UNUSED_IN_QT = """
    doc glue include lib metatypes qml resources scripts translations typesystems
    *.exe opengl32sw.dll *qml* Qt*Qml* Qt*Quick* Qt*Labs* Qt*Lottie* Qt*Designer* Qt*Help* Qt*Sql*
    Qt*UiTools* plugins/designer plugins/platforminputcontexts plugins/qmltooling
    plugins/sqldrivers plugins/vectorimageformats plugins/imageformats/qpdf.dll
    plugins/platforms/qdirect2d.dll
"""


def remove(folder: Path, patterns: str) -> None:
    for pattern in patterns.split():
        for path in sorted(folder.glob(pattern), reverse=True):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def require_locked(packages: list[Distribution]) -> None:
    """Or else two builds of one commit could differ."""
    lock = (PROJECT / "requirements.lock").read_text("utf-8")
    locked = {_canonical(pin) for pin in re.findall(r"^\S+==\S+", lock, re.MULTILINE)}
    pins = [f"{each.name}=={each.version}" for each in packages if each.name != "shm-desktop"]
    if missing := [pin for pin in pins if _canonical(pin) not in locked]:
        sys.exit(f"Add these to requirements.lock: {', '.join(missing)}")


def _canonical(pin: str) -> str:
    return re.sub(r"[-_.]+", "-", pin).lower()


def gather_licences(runtime: Path, packages: list[Distribution], folder: Path) -> None:
    """A folder of texts for each part, and a list of them."""
    parts: dict[tuple[str, str, str], dict[str, Path]] = {}
    for record in (runtime / "conda-meta").glob("*.json"):
        conda = json.loads(record.read_bytes())
        if conda["name"] not in ("pip", "tk", "ucrt"):  # Those are left out.
            source = Path(conda["extracted_package_dir"], "info", "licenses")
            texts = {str(p.relative_to(source)): p for p in source.rglob("*") if p.is_file()}
            parts[conda["name"], conda["version"], conda.get("license", "")] = texts
    for package in packages:
        if package.name != "shm-desktop":
            files = (file for file in package.files or () if _is_licence(file.as_posix()))
            texts = {re.sub(r".*\.dist-info/", "", str(f)): Path(str(f.locate())) for f in files}
            parts[package.name, package.version, _licence_name(package)] = texts
    launchers = Distribution.from_name("distlib")
    texts = {f.name: Path(str(f.locate())) for f in launchers.files or () if _is_licence(str(f))}
    parts["distlib", launchers.version, _licence_name(launchers)] = texts
    parts["Inter", "", "OFL-1.1"] = {"LICENSE.txt": PROJECT / "resources/fonts/LICENSE.txt"}

    lines = [(HERE / "NOTICE.txt").read_text("utf-8")]
    for (name, version, licence), texts in sorted(parts.items(), key=lambda p: p[0][0].lower()):
        lines.append(f"{name} {version}: {licence}")
        for relative, text in texts.items():
            target = folder / name / relative.removeprefix("licenses/")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, target)
    for name in ("GPL-3", "LGPL-3", "LGPL-2.1"):  # Qt's wheels name theirs, but do not hold it.
        shutil.copyfile(Path("/usr/share/common-licenses", name), folder / f"{name}.txt")
    (folder / "README.txt").write_text("\n".join(lines) + "\n", "utf-8", newline="\r\n")


def _is_licence(path: str) -> bool:
    named = re.search(r"(^|/)(licen[cs]e|copying|notice)", path, re.IGNORECASE)
    return bool(named) and not path.endswith((".py", ".pyc"))


def _licence_name(package: Distribution) -> str:
    metadata = package.metadata
    classifiers = [c for c in metadata.get_all("Classifier", []) if c.startswith("License ::")]
    stated = ", ".join(classifier.split(" :: ")[-1] for classifier in classifiers)
    name = metadata.get("License-Expression") or stated or metadata.get("License", "")
    return name if name and "\n" not in name else "see its folder"


def write_launchers(
    program: Distribution, folder: Path, runtime: str, options: str = "-I -X utf8"
) -> None:
    """An .exe for each entry point. `runtime` is the way from `folder` to python.exe.

    With -I, another Python's variables and packages on the PC have no effect.
    """
    folder.mkdir(exist_ok=True)
    kinds = {"console_scripts": ("t64", "python"), "gui_scripts": ("w64", "pythonw")}
    for entry in program.entry_points:
        stub, python = kinds[entry.group]
        script = io.BytesIO()
        with zipfile.ZipFile(script, "w") as archive:
            code = f"from {entry.module} import {entry.attr}\nraise SystemExit({entry.attr}())\n"
            archive.writestr("__main__.py", code)
        launcher = (Path(distlib.__file__).parent / f"{stub}.exe").read_bytes()
        line = f"#!<launcher_dir>\\{runtime}\\{python}.exe {options}\r\n".encode()
        (folder / f"{entry.name}.exe").write_bytes(launcher + line + script.getvalue())


def write_icon(path: Path) -> None:
    drawing = (PROJECT / "resources/icons/shm-desktop.svg").read_text("utf-8")
    pictures = [
        Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(drawing, width=size, height=size))))
        for size in ICON_PIXELS
    ]
    pictures[-1].save(path, sizes=[each.size for each in pictures], append_images=pictures[:-1])


def main(bundle: Path) -> None:
    runtime = bundle / "runtime"
    site = runtime / "Lib" / "site-packages"
    packages = list(distributions(path=[str(site)]))
    require_locked(packages)
    gather_licences(runtime, packages, bundle / "licences")

    # conda keeps the libraries that Python's own modules need in a folder that it puts on the PATH.
    for library in (runtime / "Library" / "bin").glob("*.dll"):
        if not (runtime / library.name).exists():
            library.rename(runtime / "DLLs" / library.name)
    remove(runtime, UNUSED_IN_PYTHON)
    remove(runtime / "Lib", "**/__pycache__")
    remove(site, UNUSED_IN_PACKAGES)
    remove(site / "PySide6", UNUSED_IN_QT)

    (program,) = (package for package in packages if package.name == "shm-desktop")
    write_launchers(program, bundle / "bin", "..\\runtime")  # Only this folder goes on the PATH.
    write_icon(bundle / "shm-desktop.ico")
    shutil.copyfile(HERE / "user_path.py", runtime / "user_path.py")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
