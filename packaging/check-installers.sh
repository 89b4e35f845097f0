#!/usr/bin/env bash
# Installs, tries and removes both installers, as a clinic would. It installs the .deb on this
# machine, so run it as root on one that can be spared. Screenshots go beside the installers.
source "$(dirname "$0")/common.sh"
source "$root/packaging/windows/wine.sh"

work=$(mktemp -d "${TMPDIR:-/tmp}/hfsdr clinique é.XXXX")
export WINEPREFIX=$work/wine
trap 'wineserver --kill 2>/dev/null || true; rm -rf "$work"' EXIT
cp "$root/resources/cleveland.csv" "$work/sample.csv"
cp "$XAUTHORITY" "$work/xauthority"
chown -R nobody "$work"
cd "$work"

# As a user with no rights, who cannot write to the installation, and with nothing on the path.
linux() {
    setpriv --reuid nobody --regid nogroup --clear-groups env -i PATH=/nonexistent \
        HOME="$work" LANG=C.UTF-8 DISPLAY="$DISPLAY" XAUTHORITY="$work/xauthority" \
        /usr/bin/hfsdr "$@"
}
windows() { in_wine "$installed/hfsdr.exe" "$@"; }
quietly() {
    local output
    output=$("$@" 2>&1) || fail "$* exited with $?: $output"
}

# Waits for the window, gives its page time to load, takes a picture and quits by keyboard.
photograph() {
    local window
    window=$(timeout 60 xdotool search --sync --onlyvisible --name '^HFSDR$' | head -1)
    sleep 5
    import -window root "$out/$1.png"
    xdotool windowfocus --sync "$window" key ctrl+q
    timeout 30 tail --pid="$2" -f /dev/null || fail "the window did not close"
}

train_both_kinds() {
    quietly "$1" train sample.csv --target disease --out "$1-default.hfsdr"
    quietly "$1" train sample.csv --target disease --classifiers xgb --out "$1-trees.hfsdr"
}

step "Checksums"
(cd "$out" && sha256sum --check "$deb.sha256" "$setup.sha256" "$portable.sha256")

step "Linux: install, self-test, window"
dpkg --install "$deb"
linux self-test
train_both_kinds linux
linux linux-default.hfsdr &
photograph linux $!

step "Windows: install into a fresh prefix, self-test, window"
chown root "$work" && chmod 777 "$work" # Wine makes a prefix only in a folder of its user's own.
use_prefix "$WINEPREFIX"
profile=$WINEPREFIX/drive_c/users/$(id -un)/AppData
installed=$profile/Local/Programs/HFSDR
shortcut=$profile/Roaming/Microsoft/Windows/Start\ Menu/Programs/HFSDR.lnk
in_wine "$setup" /S
[[ -f $shortcut ]] || fail "there is no Start menu entry"
windows self-test
train_both_kinds windows
# By its file type, as a double click would. Wine, unlike Windows, ignores a user's own types.
quietly in_wine reg copy 'HKCU\Software\Classes' 'HKLM\Software\Classes' /s /f
wine start /wait linux-default.hfsdr &>/dev/null &
photograph windows $!

step "The same risks on both systems"
for model in {linux,windows}-{default,trees}; do
    for system in linux windows; do
        quietly "$system" score "$model.hfsdr" sample.csv --out "$model-on-$system.csv"
    done
    cmp "$model-on-linux.csv" "$model-on-windows.csv"
    echo "$model: $(($(wc -l <"$model-on-linux.csv") - 1)) rows, identical"
done

step "Windows: an output file that another program has open"
echo kept >held.csv
echo '"%LOCALAPPDATA%\Programs\HFSDR\hfsdr.exe" score %* --out held.csv <held.csv' >hold.bat
in_wine cmd /c hold.bat linux-default.hfsdr sample.csv >refusal.txt || true
grep Excel refusal.txt
[[ $(<held.csv) == kept ]] || fail "the open file was changed"

step "Upgrade and removal leave the models alone"
touch "$installed/_internal/left-by-an-older-version"
in_wine "$setup" /S
[[ ! -e $installed/_internal/left-by-an-older-version ]] || fail "the upgrade kept an old file"
in_wine "$installed/uninstall.exe" /S
wineserver --wait
[[ ! -e $installed && ! -e $shortcut ]] || fail "the uninstaller left files"
! grep -q 'HFSDR.Model\|Uninstall..HFSDR' "$WINEPREFIX/user.reg" || fail "it left registry keys"
dpkg --purge hfsdr
[[ ! -e /opt/hfsdr ]] || fail "the package left files"
ls "$profile"/Local/HFSDR/models/*.hfsdr "$work"/.local/share/HFSDR/models/*.hfsdr

step "Windows: the portable zip"
"$python" -m zipfile --extract "$portable" portable
in_wine portable/hfsdr/hfsdr.exe score linux-trees.hfsdr sample.csv --out portable.csv
cmp portable.csv linux-trees-on-linux.csv
step "Both installers passed"
