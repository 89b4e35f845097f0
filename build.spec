# One folder with two programs: `hfsdr` for the console and `hfsdr-window` for the desktop.
# Run `pyinstaller build.spec`, or see docs/installing.md for the installers.

import re
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

ROOT = Path(SPECPATH)
sys.path.insert(0, str(ROOT))
from hfsdr_core import __version__
from hfsdr_core.catalogues import LANGUAGES

WINDOWS = sys.platform == "win32"

UNUSED_MODULES = [
    # Optional needs of the libraries. pandas serves only the Python API.
    *"pandas polars matplotlib PIL numba cma autograd IPython pytest rich yaml psutil".split(),
    *"setuptools pkg_resources distutils xgboost.dask xgboost.spark xgboost.testing".split(),
    *(f"pyarrow.{name}" for name in "acero dataset flight fs orc parquet substrait".split()),
    *(f"pyqtgraph.{name}" for name in "examples jupyter opengl".split()),
    # Nothing here uses a network or a database, and readline is GPL.
    *"ssl _ssl sqlite3 tkinter curses readline PySide6.QtNetwork PySide6.QtDBus".split(),
]
# Qt is listed by what stays, so that no GPL-only module can slip in. All of these are LGPL.
QT_LIBRARIES = "Core DBus Gui OpenGL OpenGLWidgets PrintSupport Svg Test Widgets XcbQpa".split()
QT_PLUGINS = (
    "qwindows qxcb qoffscreen qsvg qsvgicon cupsprintersupport qxdgdesktopportal "
    "composeplatforminputcontextplugin ibusplatforminputcontextplugin"
).split()
UNUSED_FILES = r"/translations/|opengl32sw|^api-ms-win|^ucrtbase|\.dist-info/sboms|sklearn/datasets/|\.(pyx|pxd|tp|lib|c|h)$"


def own_modules():
    """Commands, pages and selectors are imported by name, which the analysis cannot follow."""
    for package in ("app", "hfsdr_core", "resources", "ui"):
        for path in (ROOT / package).rglob("*.py"):
            yield ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def is_wanted(entry):
    path = Path(entry[0])
    name = path.name.partition(".")[0].removeprefix("lib")
    # Babel and Qt have data for every language, and only those with a catalogue need theirs.
    if path.parent.name == "locale-data" and path.suffix == ".dat":
        return name.partition("_")[0] in {"root", *LANGUAGES}
    if path.parent.name == "translations" and name.startswith("qtbase_"):
        return name.split("_")[1] in LANGUAGES
    if "PySide6" in path.parts and "plugins" in path.parts:
        return name in QT_PLUGINS
    if name.startswith("Qt6"):
        return name.removeprefix("Qt6") in QT_LIBRARIES
    return not re.search(UNUSED_FILES, path.as_posix())


def licences(modules):
    """The metadata of every bundled package, which About reads for versions and licences."""
    owners = metadata.packages_distributions()
    names = {owner for module in modules for owner in owners.get(module.partition(".")[0], ())}
    for name in (names | {"pyinstaller"}) - {"hfsdr"}:
        for file in metadata.files(name):
            is_licence = file.name.startswith("LICENSE") and ".." not in file.parts
            if is_licence or file.parts[0].endswith(".dist-info"):
                yield str(file), str(file.locate()), "DATA"


def version_information(description):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    texts = {
        "FileDescription": description,
        "FileVersion": __version__,
        "ProductName": "HFSDR",
        "ProductVersion": __version__,
    }
    strings = info.StringTable("080904B0", [info.StringStruct(*pair) for pair in texts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0809, 1200])])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([strings]), language]
    )


def program(name, description, console):
    icon = str(ROOT / "packaging" / "windows" / "hfsdr.ico")
    windows = {"icon": icon, "version": version_information(description)} if WINDOWS else {}
    return EXE(
        archive, analysis.scripts, name=name, console=console, exclude_binaries=True, **windows
    )


analysis = Analysis(
    [str(ROOT / "app" / "main.py")],
    pathex=[str(ROOT)],
    hookspath=[str(ROOT / "packaging" / "hooks")],
    hiddenimports=[
        *own_modules(),
        *collect_submodules("pymoo.functions"),
        *collect_submodules("msgspec"),
        *collect_submodules("chardet"),
        *collect_submodules("pyreadstat"),
        "_cffi_backend",
        "xgboost",  # never imported, but its library is looked for beside it
    ],
    binaries=collect_dynamic_libs("xgboost"),
    datas=[
        *collect_data_files("resources"),
        *collect_data_files("chardet"),
        *collect_data_files("xgboost", includes=["VERSION"]),
        (str(ROOT / "docs"), "resources/docs"),
    ],
    excludes=UNUSED_MODULES,
    # As plain files, these LGPL packages can be replaced by the user.
    module_collection_mode={"moocore": "py", "PySide6": "py", "shiboken6": "py"},
)
if not WINDOWS:
    # The system's own libraries get its security updates; the .deb depends on them.
    analysis.exclude_system_libraries(["libpython*"])

archive = PYZ(analysis.pure)
bundled = [entry[0] for entry in analysis.pure] + ["moocore", "PySide6", "shiboken6"]
COLLECT(
    program("hfsdr", "HFSDR command line", console=True),
    program("hfsdr-window", "HFSDR", console=False),
    list(filter(is_wanted, [*analysis.binaries, *analysis.datas, *licences(bundled)])),
    name="hfsdr",
)
