#!/usr/bin/env bash
# Builds the Linux and Windows installers side by side, then tries them. Run it as root.
source "$(dirname "$0")/common.sh"

"$root/packaging/build-windows.sh" &
windows=$!
"$root/packaging/build-deb.sh"
wait "$windows"
"$root/packaging/check-installers.sh"
step "Released into $out"
