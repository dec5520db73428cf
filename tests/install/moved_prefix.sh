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

# pkg-config's output is split into words, so this prefix has no space.
mv "$moved" "$work/again"
cat >no_tasks.c <<'END'
#include <stdio.h>
#include <tornado.h>
int main(void)
{
    return puts(tornado_device_get_info(tornado_device_find("cpu"))->id) < 0;
}
END
text=$(bare PKG_CONFIG_LIBDIR="$work/again/$LIBDIR/pkgconfig" pkg-config --cflags --libs tornado)
read -ra flags <<<"$text"
bare cc -Wall -Werror no_tasks.c "${flags[@]}" -o no_tasks
[[ $(bare ./no_tasks) == cpu:0 ]] || fail "a program built with tornado.pc finds no cpu"

# A plugin needs the one header, and no library.
mkdir -p header/tornado plugins
cp "$(find again -path '*/tornado/plugin.h')" header/tornado/
bare cc -std=c11 -Wall -Wextra -Werror -shared -fPIC -Iheader "$(find again -name template.c)" -o plugins/template.so -ldl
report=$(bare "again/$BINDIR/tornado-conformance" plugins/template.so) || fail "the template doesn't conform: $report"
bare "again/$BINDIR/tornado-cc" -O2 "$example" -o matmul
output=$(bare TORNADO_PLUGIN_PATH="$work/plugins" TORNADO_DEVICE=template ./matmul)
[[ $output == "c[0] = 4096" ]] || fail "on the template, the example printed: $output"

[[ -z $(find again -name '*ze_test*') ]] || fail "the test driver was installed"
