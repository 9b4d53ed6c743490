#!/usr/bin/env bash
# Run the checkout with a Windows Python under Wine. The first call sets that up in .wine, or in $VARISPECT_WINE.
#   packaging/wine.sh test [PYTEST ARGUMENTS]     the tests
#   packaging/wine.sh python ARGUMENTS            such as: python -m app doctor
# It needs micromamba, and on Debian 12: apt-get install --no-install-recommends wine wine64 fonts-wine fonts-dejavu-core binutils
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$(realpath -m "${VARISPECT_WINE:-.wine}")
packages=$folder/conda/Lib/site-packages

export WINEPREFIX=$folder/prefix WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8 WINEPATH=Z:$folder/conda/Library/bin
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe="

install() {
    "$folder/tools/bin/uv" pip install -q --python "$folder/tools" --only-binary :all: \
        --python-platform x86_64-pc-windows-msvc --python-version 3.11 "$@"
}

if [ ! -e "$folder/ready" ]; then
    micromamba create -qy -r "$folder/mamba" -p "$folder/conda" --platform win-64 --override-channels -c conda-forge \
        python=3.11 ucrt vc14_runtime
    rm -rf "$folder/conda/lib" "$folder/mamba"  # Wine would take lib for Lib
    DISPLAY='' wine winecfg -v win10
    wineserver -w
    # Extensions that are written in Rust need ProcessPrng, which Wine 8 lacks.
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$folder/prng.def"
    ld -m i386pep --shared -e 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$folder/prng.def"
    touch "$folder/ready"
fi
if ! cmp -s pyproject.toml "$folder/installed.toml"; then
    # uv reads the requirements as Windows would. A later Qt needs a library that Wine lacks.
    python3 -m venv "$folder/tools" && "$folder/tools/bin/pip" install -q uv
    install --target "$packages" -r pyproject.toml --extra dev --extra frozen 'PySide6-Essentials==6.9.*'
    install --target "$folder/conda/test-producers" --no-deps genicam==1.5.0
    # Qt aborts under Wine when it asks Windows for the theme.
    cat > "$packages/sitecustomize.py" <<'END'
import sys

def before_qt_starts(event, arguments):
    if event == "import" and arguments[0] == "app.gui.window":
        from PySide6.QtGui import QGuiApplication
        QGuiApplication.setDesktopSettingsAware(False)

sys.addaudithook(before_qt_starts)
END
    cp pyproject.toml "$folder/installed.toml"
fi
cp -u /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold}.ttf "$WINEPREFIX/drive_c/windows/Fonts"  # Qt looks only there
echo "Z:$PWD" > "$packages/varispect.pth"

# Microsoft's own runtimes, since Wine's lack functions that numpy calls. torch's OpenMP must not ask for NUMA nodes.
WINEDLLOVERRIDES+=";ucrtbase,concrt140,vcomp140,msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait=n,b"
WINEDLLOVERRIDES+=";vcruntime140,vcruntime140_1=n,b"
export KMP_AFFINITY=disabled
unset PYTHONPATH
case ${1:-} in
    test) set -- -m pytest "${@:2}" ;;
    python) shift ;;
    *) sed -n '2,5s/^# //p' "$0" >&2; exit 2 ;;
esac
# Python cannot start under Wine with a plain file for its output.
wine "$folder/conda/python.exe" "$@" > >(cat) 2> >(cat >&2)
