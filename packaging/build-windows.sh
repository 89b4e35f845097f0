#!/usr/bin/env bash
# Builds the Windows installer and portable zip on Linux, under Wine.
source "$(dirname "$0")/common.sh"
source "$root/packaging/windows/wine.sh"

freeze() {
    WINEPATH=$(windows_path "$windows_python/Library/bin") \
        PYTHONPYCACHEPREFIX=$(windows_path "$cache/windows/bytecode") \
        in_wine "$windows_python/python.exe" -m PyInstaller --noconfirm --log-level WARN \
        --workpath "$(windows_path "$cache/windows/work")" \
        --distpath "$(windows_path "$cache/windows/dist")" "$(windows_path "$root/build.spec")"
}

make_windows_python
use_prefix "$cache/windows/prefix"
step "Freezing for Windows"
freeze || freeze # Wine now and then fails to start one of PyInstaller's subprocesses.
"$root/packaging/windows/pack.sh" "$cache/windows/dist/hfsdr"
step "Built for Windows"
