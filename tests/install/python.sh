#!/usr/bin/env bash
# Python's ctypes runs tasks from a string on NumPy arrays.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

for python in $(type -aP python3) ""; do
    [[ $python ]] && "$python" -c 'import numpy' 2>/dev/null && break
done
[[ $python ]] || skip "the ctypes example needs NumPy"
python=$("$python" -c 'import sys; print(sys.executable)')

use_installation "déjà vu"
cp "$SOURCE_ROOT"/{examples/from_source.py,tests/source/numpy_arrays.py} .
output=$(on_cpu LD_LIBRARY_PATH="$prefix/$LIBDIR" "$python" from_source.py)
[[ $output == "c[0] = 512" ]] || fail "the example printed: $output"
on_cpu LD_LIBRARY_PATH="$prefix/$LIBDIR" "$python" numpy_arrays.py
