#!/usr/bin/env bash
# Plain cc and pkg-config build a program that compiles its task from a string.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

use_installation prefix
read -ra flags <<<"$(pkg-config --cflags --libs tornado)"
bare cc -Wall -Wextra -Werror "$SOURCE_ROOT/examples/from_source.c" "${flags[@]}" -o from_source

output=$(on_cpu LD_DEBUG=files LD_DEBUG_OUTPUT="$work/loaded" ./from_source)
[[ $output == "c[0] = 512" ]] || fail "the example printed: $output"
loaded=$(grep -l 'needed by ./from_source' loaded.*)
! grep -E 'libclang|libLLVM' "$loaded" || fail "the program itself loaded libclang or LLVM"
! grep -F "$BUILD_ROOT" loaded.* || fail "the example used files from the build tree"

rm "$prefix/$BINDIR/tornado-cc"
expect_failure "install the package tornado-cc" on_cpu ./from_source
