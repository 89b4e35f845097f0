#!/usr/bin/env bash
# Turns a frozen Windows bundle into the installer and the portable zip. Runs on either system.
source "$(dirname "$0")/../common.sh"
bundle=$(cd "$1" && pwd)

native() { if command -v cygpath >/dev/null; then cygpath -w "$1"; else echo "$1"; fi; }

step "Packing for Windows"
rm -f "$portable"
"$python" -m zipfile --create "$portable" "$bundle" &
zipping=$!
makensis -V2 -DVERSION="$version" -DBUNDLE="$(native "$bundle")" -DOUTPUT="$(native "$setup")" \
    "$(native "$root/packaging/windows/installer.nsi")"
wait "$zipping"
seal "$setup"
seal "$portable"
