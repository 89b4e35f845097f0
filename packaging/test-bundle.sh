#!/usr/bin/env bash
# Freezes the Linux bundle and runs its self-test, with no Python on the path.
source "$(dirname "$0")/common.sh"

freeze_linux
step "Self-test"
env -i HOME="$cache" "$linux_bundle/hfsdr" self-test
step "Passed"
