"""Builds the self-contained app for this system, tries it, and wraps it as an installer."""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

from run import CONSTRAINTS, FONT, PROGRAMS, QT_LIBRARIES, ROOT, install_system_libraries, run

HERE, WORK, DIST = ROOT / "packaging", ROOT / "build", ROOT / "dist"
ICONS = WORK / "icons"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION: str = PROJECT["version"]
IS_MAC = sys.platform == "darwin"
APP = DIST / ("Fieldhand.app" if IS_MAC else "Fieldhand")
# What the app takes from the system, beside Qt's libraries.
DEBIAN_NEEDS = ("ca-certificates", "libexpat1", "liblzma5", "libstdc++6", "libuuid1", "zlib1g")
_A_LIBRARY = re.compile(r"\.(dll|dylib|so(\.\d+)*)$|^LICEN", re.IGNORECASE)


def freeze() -> None:
    """In an environment of its own, so that nothing else that is installed gets packed."""
    python = str(WORK / "environment" / PROGRAMS.name / "python")
    if not (WORK / "environment").exists():
        venv.create(WORK / "environment", with_pip=True)
    shutil.rmtree(WORK / "lib", ignore_errors=True)  # setuptools would pack files since deleted.
    run([python, "-m", "pip", "install", "-q", "-c", str(CONSTRAINTS), ".[package]"])
    run([python, str(HERE / "icons.py"), str(ICONS)])
    places = [f"--distpath={DIST}", f"--workpath={WORK / 'pyinstaller'}"]
    recipe = [str(HERE / "fieldhand.spec"), "--noconfirm", "--log-level=WARN", *places]
    run([python, "-m", "PyInstaller", *recipe], FIELDHAND_ICONS=str(ICONS))


def add_llama_server(program: Path) -> None:
    """With the libraries and licences beside it, as llama.cpp's own releases have them."""
    folder = APP / ("Contents/Frameworks" if IS_MAC else "_internal") / "llama"
    folder.mkdir()
    for file in program.parent.iterdir():
        if file.is_file() and _A_LIBRARY.search(file.name):
            shutil.copy2(file, folder)
    run([shutil.copy2(program, str(folder / f"llama-server{program.suffix}")), "--version"])
    if IS_MAC:
        run(["codesign", "--force", "--deep", "--sign", "-", str(APP)])


def try_app() -> None:
    """Away from the checkout, with no Python on its path."""
    program = str(APP / ("Contents/MacOS" if IS_MAC else "") / "fieldhand")
    with tempfile.TemporaryDirectory() as folder:
        kept = {name: one for name, one in os.environ.items() if not name.startswith("PYTHON")}
        bare = kept | {"PATH": folder, "FIELDHAND_HOME": folder}
        subprocess.run([program, "doctor"], cwd=folder, env=bare, check=True)
        scoring = [program, "eval", "sample", "--json", "--min-right=100"]
        score = json.loads(subprocess.check_output(scoring, cwd=folder, env=bare))
        print(f"It answered all {score['questions']} of the sample's questions.")


def deb() -> Path:
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    made, root = DIST / f"fieldhand_{VERSION}_{architecture}.deb", WORK / "deb"
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(APP, root / "opt/fieldhand", symlinks=True)
    for source, folder in (
        (HERE / "fieldhand.desktop", "usr/share/applications"),
        (ROOT / "resources/icons/fieldhand.svg", "usr/share/icons/hicolor/scalable/apps"),
    ):
        (root / folder).mkdir(parents=True)
        shutil.copyfile(source, root / folder / source.name)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/fieldhand").symlink_to("/opt/fieldhand/fieldhand")
    needs = [f"libc6 (>= {platform.libc_ver()[1]})", *(one[0] for one in QT_LIBRARIES.values())]
    size = sum(file.lstat().st_size for file in root.rglob("*"))
    fields = {
        "Package": "fieldhand",
        "Version": VERSION,
        "Architecture": architecture,
        "Maintainer": "Fieldhand",
        "Installed-Size": size // 1024,
        "Depends": ", ".join([*needs, *DEBIAN_NEEDS, FONT[0]]),
        "Section": "science",
        "Priority": "optional",
        "Description": PROJECT["description"],
    }
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text("".join(f"{key}: {one}\n" for key, one in fields.items()))
    run(["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", str(root), str(made)])
    return made


def windows_installer() -> Path:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "Inno Setup 6", "ISCC.exe")
    name = f"Fieldhand-{VERSION}-setup"
    given = [f"/DVersion={VERSION}", f"/O{DIST}", f"/F{name}"]
    run([shutil.which("iscc") or str(usual), "/Q", *given, str(HERE / "fieldhand.iss")])
    return DIST / f"{name}.exe"


def disk_image() -> Path:
    made, root = DIST / f"Fieldhand-{VERSION}-{platform.machine()}.dmg", WORK / "image"
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(APP, root / APP.name, symlinks=True)
    (root / "Applications").symlink_to("/Applications")
    run(["hdiutil", "create", "-volname", "Fieldhand", "-srcfolder", str(root), "-ov", str(made)])
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama-server", type=Path, metavar="PROGRAM", help="pack this one too")
    server: Path | None = parser.parse_args().llama_server
    if server and not server.is_file():
        parser.error(f"there is no program at {server}")
    if sys.platform == "linux":
        if not shutil.which("dpkg-deb"):
            parser.error("making a .deb needs dpkg-deb")
        install_system_libraries()
    freeze()
    if server:
        add_llama_server(server.resolve())
    try_app()
    print("Made", {"darwin": disk_image, "win32": windows_installer}.get(sys.platform, deb)())


if __name__ == "__main__":
    main()
