#!/usr/bin/env bash
# Runs an example of source strings as a user would: from a moved installation, with an empty environment.
#   outside.sh c|python MESON BUILD_DIRECTORY PREFIX BINDIR LIBDIR SOURCE_ROOT
set -euo pipefail
language=$1 meson=$2 build=$3 prefix=$4 bindir=$5 libdir=$6 root=$7

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

if [[ $language == python ]]; then
    for python in $(type -aP python3) ""; do
        [[ $python ]] && "$python" -c 'import numpy' 2>/dev/null && break
    done
    [[ $python ]] || { echo "SKIP python: the ctypes example needs NumPy" && exit 77; }
    python=$("$python" -c 'import sys; print(sys.executable)')
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$meson" install -C "$build" --no-rebuild --quiet --destdir "$work/staged"
moved=$work/moved
mv "$work/staged$prefix" "$moved"
cp "$root"/examples/from_source.{c,py} "$root/tests/source/numpy_arrays.py" .

bare() {
    env -i PATH=/usr/bin:/bin TORNADO_DEVICE=cpu TORNADO_CACHE_DIR="$work/cache" "$@"
}

if [[ $language == python ]]; then
    mv "$moved" "$work/déjà vu"
    path=LD_LIBRARY_PATH="$work/déjà vu/$libdir"
    output=$(bare "$path" "$python" from_source.py)
    [[ $output == "c[0] = 512" ]] || fail "the example printed: $output"
    bare "$path" "$python" numpy_arrays.py
    exit
fi

text=$(bare PKG_CONFIG_LIBDIR="$moved/$libdir/pkgconfig" pkg-config --cflags --libs tornado)
read -ra flags <<<"$text"
bare cc -Wall -Wextra -Werror from_source.c "${flags[@]}" -o from_source
output=$(bare LD_DEBUG=files LD_DEBUG_OUTPUT="$work/loaded" ./from_source)
[[ $output == "c[0] = 512" ]] || fail "the example printed: $output"
loaded=$(grep -l 'needed by ./from_source' loaded.*)
! grep -E 'libclang|libLLVM' "$loaded" || fail "the program itself loaded libclang or LLVM"
! grep -F "$build" loaded.* || fail "the example used files from the build tree"

rm "$moved/$bindir/tornado-cc"
! output=$(bare ./from_source 2>&1) || fail "the example ran without tornado-cc"
[[ $output == *"install the package tornado-cc"* ]] || fail "without tornado-cc, the example printed: $output"
