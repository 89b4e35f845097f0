# Sourced by the build scripts: where things go, and the steps that they share.
set -Eeuo pipefail
trap 'echo "FAILED with $? at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
version=$(sed -n 's/^__version__ = "\(.*\)"/\1/p' "$root/hfsdr_core/__init__.py")
# Environments and work folders are kept here between builds.
cache=${HFSDR_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hfsdr-build}
out=${HFSDR_BUILD_OUT:-$root/dist}
python=${PYTHON:-python3}
requirements=$root/packaging/requirements.txt
linux_bundle=$cache/linux/dist/hfsdr
deb=$out/hfsdr_${version}_amd64.deb
setup=$out/hfsdr-$version-windows-setup.exe
portable=$out/hfsdr-$version-windows-portable.zip
mkdir -p "$cache" "$out"

step() { printf '\n== %s (%d s)\n' "$1" "$SECONDS"; }
fail() { echo "FAILED: $1" >&2; exit 1; }

# An environment holds a copy of the pins that it was made from.
is_current() { cmp -s "$requirements" "$1/pins.txt"; }
mark_current() { cp "$requirements" "$1/pins.txt"; }

freeze_linux() {
    local environment=$cache/linux/environment
    if ! is_current "$environment"; then
        step "Making the Linux environment"
        "$python" -m venv --clear "$environment"
        "$environment/bin/pip" install --quiet --no-deps --no-compile -r "$requirements"
        mark_current "$environment"
    fi
    step "Freezing for Linux"
    "$environment/bin/pyinstaller" --noconfirm --log-level WARN \
        --workpath "$cache/linux/work" --distpath "$cache/linux/dist" "$root/build.spec"
}

# Writes FILE.sha256 beside an installer, and refuses one that is too large.
seal() {
    (cd "$(dirname "$1")" && sha256sum "$(basename "$1")" >"$1.sha256")
    local bytes
    bytes=$(wc -c <"$1")
    step "$1: $((bytes / 1000000)) MB"
    ((bytes <= 130000000)) || fail "$1 is over 130 MB"
}
