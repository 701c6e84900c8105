#!/bin/bash
# Installs the lab's toolchains: Debian packages system-wide, the rest in FOLDER.
# Needs root, micromamba and pip on Debian 12 (x86-64), and about 4 GB.
set -euo pipefail

if [ $# -ne 1 ]; then
    echo "Usage: $0 FOLDER" >&2
    exit 2
fi
mkdir -p "$1/bin"
tools=$(realpath "$1")
drive="$tools/wine/drive_c"
export WINEPREFIX="$tools/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="

conda_forge() {
    folder=$1
    shift
    [ -d "$folder" ] || micromamba create --yes --quiet --prefix "$folder" \
        --override-channels --channel conda-forge "$@"
}

apt-get update
apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=300 \
    clang-14 clang-tools-14 lld-14 llvm-14 g++-mingw-w64-x86-64-posix \
    cmake iproute2 locales make meson ninja-build wine wine64
for tool in clang-cl lld-link llvm-lib llvm-mt llvm-rc; do
    ln -sf "/usr/bin/$tool-14" "$tools/bin/$tool"
done

# A Chinese locale gives Wine code page 936.
mkdir -p "$tools/locales"
localedef -i zh_CN -f UTF-8 "$tools/locales/zh_CN.UTF-8"

wine wineboot --init
wine winecfg -v win10

# Windows tools go inside the drive: CMake cannot find its modules through a symlink.
conda_forge "$drive/Python311" --platform win-64 python=3.11 pip setuptools wheel
conda_forge "$drive/nodejs" --platform win-64 nodejs=22
conda_forge "$tools/rust" --no-deps rust=1.93.1 \
    rust-std-x86_64-unknown-linux-gnu=1.93.1 \
    rust-std-x86_64-pc-windows-msvc=1.93.1

# On Linux, micromamba puts pure Python packages where Windows Python does not look.
if [ -d "$drive/Python311/lib/python3.11" ]; then
    cp -r "$drive/Python311/lib/python3.11/site-packages/." "$drive/Python311/Lib/site-packages"
    rm -r "$drive/Python311/lib"
fi

python3 -m pip download --quiet --dest "$drive/wheels" --platform win_amd64 \
    --python-version 3.11 --only-binary :all: cmake ninja meson
# Python cannot start under Wine when its output is a Linux file, hence the pipe.
wine 'C:\Python311\python.exe' -m pip install --quiet --no-index --no-warn-script-location \
    --find-links 'C:\wheels' cmake ninja meson </dev/null 2>&1 | cat
