"""Replaces the stock hook, which bundles Flight, the cloud file systems and the C++ headers."""

from PyInstaller.utils.hooks import collect_delvewheel_libs_directory

# Imported from compiled code, where the analysis cannot see it.
hiddenimports = ["pyarrow.compute", "pyarrow.vendored.version"]
datas, binaries = collect_delvewheel_libs_directory("pyarrow")
