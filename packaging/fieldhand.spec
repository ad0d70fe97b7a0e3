# PyInstaller's recipe. build.py runs it, in an environment where Fieldhand is installed.
import os
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

from fieldhand.core.installed import libraries
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

ICONS = Path(os.environ["FIELDHAND_ICONS"])
ICON = str(ICONS / ("fieldhand.icns" if sys.platform == "darwin" else "fieldhand.ico"))
MONTY = Path(sysconfig.get_path("scripts"), "monty.exe" if os.name == "nt" else "monty")
VERSION = version("fieldhand")

# About lists the libraries from their metadata, and some of them read their own version from it.
datas = copy_metadata("fieldhand")
for library in libraries():
    datas += copy_metadata(library.name)
    beside_its_code = (one for one in library.notice_files if ".dist-info" not in one.parts[0])
    datas += [(str(one.locate()), str(one.parent)) for one in beside_its_code]
for package in ("fieldhand.resources", "pyogrio", "rasterio", "pint"):
    datas += collect_data_files(package, excludes=["tests", "**/*.pxd", "**/*.pyx"])

# These are imported by name, or from compiled code, where PyInstaller cannot see it.
hidden = ["pydantic_monty._binary"]
for package in ("fieldhand.core", "fieldhand.gui", "pyogrio", "rasterio", "uvicorn"):
    hidden += collect_submodules(package, lambda name: ".tests" not in name and ".rio" not in name)

found = Analysis(
    ["start.py"],
    binaries=[(str(MONTY), ".")],
    datas=datas,
    hiddenimports=hidden,
    excludes=["tkinter", "readline", "PySide6.QtNetwork", "PyInstaller", "pip", "pytest"],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
)
code = PYZ(found.pure)
if sys.platform == "linux":
    # The desktop's libraries must be the desktop's own. Python's are renamed between releases.
    found.exclude_system_libraries(["libssl*", "libcrypto*", "libsqlite3*", "libffi*", "libbz2*"])


def version_resource():
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")[:3]), 0)
    fields = {"ProductName": "Fieldhand", "FileDescription": "Fieldhand", "ProductVersion": VERSION}
    table = info.StringTable("040904B0", [info.StringStruct(*one) for one in fields.items()])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers),
        [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [1033, 1200])])],
    )


# A window's program has no standard streams on Windows, so the command line has its own.
programs = [
    EXE(
        code,
        found.scripts,
        exclude_binaries=True,
        name=name,
        console=has_console,
        icon=None if sys.platform == "linux" else ICON,
        version=version_resource() if os.name == "nt" else None,
    )
    for name, has_console in (("fieldhand-window", False), ("fieldhand", True))
]
folder = COLLECT(*programs, found.binaries, found.datas, name="Fieldhand")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Fieldhand.app",
        icon=ICON,
        version=VERSION,
        bundle_identifier="app.fieldhand",
        info_plist={"CFBundleExecutable": "fieldhand-window", "LSBackgroundOnly": False},
    )
