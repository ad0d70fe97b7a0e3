"""Sets Fieldhand up in its own environment, then opens the window or runs every check.

python packaging/run.py [ARGUMENTS OF fieldhand]
python packaging/run.py test [ARGUMENTS OF pytest]
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
OLDEST_PYTHON = (3, 11)
IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]

# Each library that Qt loads, and its package under apt, dnf and pacman.
QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "mesa-libEGL", "libglvnd"),
    "libGL.so.1": ("libgl1", "mesa-libGL", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
}
FONT = ("fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu")
INSTALLERS = (
    (["apt-get", "update"], ["apt-get", "install", "-y"]),
    (["dnf", "install", "-y"],),
    (["pacman", "-S", "--needed", "--noconfirm"],),
)


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_libraries() -> None:
    missing = {name: packages for name, packages in QT_LIBRARIES.items() if not can_load(name)}
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing["a font"] = FONT
    if not missing:
        return
    kind = next((i for i, steps in enumerate(INSTALLERS) if shutil.which(steps[0][0])), None)
    if kind is None:
        sys.exit(f"Qt needs these from your system's packages: {', '.join(missing)}")
    *preparing, install = INSTALLERS[kind]
    commands = [*preparing, install + sorted({packages[kind] for packages in missing.values()})]
    if os.geteuid() != 0:
        typed = " && ".join(f"sudo {' '.join(command)}" for command in commands)
        sys.exit(f"Qt needs some system libraries. Run this, then start again:\n\n    {typed}\n")
    for command in commands:
        run(command, DEBIAN_FRONTEND="noninteractive")


def run(command: list[str], **variables: str) -> None:
    if status := subprocess.call(command, cwd=ROOT, env=os.environ | variables):
        sys.exit(status)


def program(name: str) -> str:
    return str(PROGRAMS / name)


def install_fieldhand(for_tests: bool) -> None:
    if not shutil.which("pip", path=PROGRAMS):
        print("Making an environment in .venv", file=sys.stderr)
        venv.create(ENVIRONMENT, with_pip=True)
    inputs = b"".join(path.read_bytes() for path in (ROOT / "pyproject.toml", CONSTRAINTS))
    wanted = hashlib.sha256(inputs + bytes(ROOT)).hexdigest()
    stamps = [ENVIRONMENT / f"installed-{name}" for name in ("app", "test")][: 1 + for_tests]
    if not stamps[-1].exists() or stamps[-1].read_text() != wanted:
        print("Installing. The first time takes a few minutes.", file=sys.stderr)
        target = ".[test]" if for_tests else "."
        run([program("python"), "-m", "pip", "install", "-q", "-c", str(CONSTRAINTS), "-e", target])
        for stamp in stamps:
            stamp.write_text(wanted)


def run_checks(pytest_arguments: list[str]) -> None:
    run([program("ruff"), "check", "."])
    run([program("ruff"), "format", "--check", "."])
    run([program("pyright"), "--pythonpath", program("python")])
    run([program("lint-imports")])
    with tempfile.TemporaryDirectory() as home:
        gate = ["eval", "sample", "--show", "--min-right=100", "--max-wrong=0"]
        run([program("fieldhand"), *gate], FIELDHAND_HOME=home)
    run([program("python"), "-m", "pytest", *(pytest_arguments or IN_PARALLEL)])


def main(arguments: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Fieldhand needs Python 3.11 or newer.")
    is_test = arguments[:1] == ["test"]
    if sys.platform == "linux":
        install_system_libraries()
    install_fieldhand(is_test)
    if is_test:
        run_checks(arguments[1:])
    else:
        sys.exit(subprocess.call([program("fieldhand"), *arguments]))


if __name__ == "__main__":
    main(sys.argv[1:])
