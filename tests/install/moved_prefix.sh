#!/usr/bin/env bash
# Installs, moves the installation, and uses it with an empty environment.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

example=$SOURCE_ROOT/examples/matmul.c moved="$work/déjà vu"
install_in "$moved"

listing=$(bare "$moved/$BINDIR/tornado" --devices)
[[ $listing == *"Driver: cpu"* ]] || fail "tornado --devices lists no cpu: $listing"

bare "$moved/$BINDIR/tornado-cc" -O2 "$example" -o matmul
output=$(bare LD_DEBUG=files LD_DEBUG_OUTPUT="$work/loaded" TORNADO_DEVICE=cpu ./matmul)
[[ $output == "c[0] = 4096" ]] || fail "the example printed: $output"
loaded=$(grep -l 'libtornado' loaded.*)
grep -qF "$moved/$LIBDIR/tornado-plugins/cpu.so" "$loaded" || fail "the example didn't load the installed plugin"
! grep -F "$BUILD_ROOT" "$loaded" || fail "the example loaded files from the build tree"
! grep -E 'libclang|libLLVM' "$loaded" || fail "the example loaded libclang or LLVM"
[[ $(bare ./matmul) == "c[0] = 4096" ]] || fail "the example is wrong on the default device"

# A plugin needs the one header, and no library.
mv "$moved" again
mkdir -p header/tornado plugins
cp "$(find again -path '*/tornado/plugin.h')" header/tornado/
bare cc -std=c11 -Wall -Wextra -Werror -shared -fPIC -Iheader "$(find again -name template.c)" -o plugins/template.so -ldl
report=$(bare "again/$BINDIR/tornado-conformance" plugins/template.so) || fail "the template doesn't conform: $report"
bare "again/$BINDIR/tornado-cc" -O2 "$example" -o matmul
output=$(bare TORNADO_PLUGIN_PATH="$work/plugins" TORNADO_DEVICE=template ./matmul)
[[ $output == "c[0] = 4096" ]] || fail "on the template, the example printed: $output"

[[ -z $(find again -name '*ze_test*') ]] || fail "the test driver was installed"
