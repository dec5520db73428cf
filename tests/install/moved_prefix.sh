#!/usr/bin/env bash
# Installs, moves the installation, and uses it as a user would, with an empty environment.
#   moved_prefix.sh MESON BUILD_DIRECTORY PREFIX BINDIR LIBDIR EXAMPLE
set -euo pipefail
meson=$1 build=$2 prefix=$3 bindir=$4 libdir=$5 example=$(realpath "$6")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

bare() {
    env -i PATH=/usr/bin:/bin "$@"
}

"$meson" install -C "$build" --no-rebuild --quiet --destdir "$work/staged"
moved="$work/déjà vu"
mv "$work/staged$prefix" "$moved"

listing=$(bare "$moved/$bindir/tornado" --devices)
[[ $listing == *"Driver: cpu"* ]] || fail "tornado --devices lists no cpu: $listing"

bare "$moved/$bindir/tornado-cc" -O2 "$example" -o matmul
output=$(bare LD_DEBUG=files LD_DEBUG_OUTPUT="$work/loaded" TORNADO_DEVICE=cpu ./matmul)
[[ $output == "c[0] = 4096" ]] || fail "the example printed: $output"
loaded=$(grep -l 'libtornado' loaded.*)
grep -qF "$moved/$libdir/tornado-plugins/cpu.so" "$loaded" || fail "the example didn't load the installed plugin"
! grep -F "$build" "$loaded" || fail "the example loaded files from the build tree"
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
text=$(bare PKG_CONFIG_LIBDIR="$work/again/$libdir/pkgconfig" pkg-config --cflags --libs tornado)
read -ra flags <<<"$text"
bare cc -Wall -Werror no_tasks.c "${flags[@]}" -o no_tasks
[[ $(bare ./no_tasks) == cpu:0 ]] || fail "a program built with tornado.pc finds no cpu"

# A plugin needs the one header, and no library.
mkdir -p header/tornado plugins
cp "$(find again -path '*/tornado/plugin.h')" header/tornado/
bare cc -std=c11 -Wall -Wextra -Werror -shared -fPIC -Iheader "$(find again -name template.c)" -o plugins/template.so -ldl
report=$(bare "again/$bindir/tornado-conformance" plugins/template.so) || fail "the template doesn't conform: $report"
bare "again/$bindir/tornado-cc" -O2 "$example" -o matmul
output=$(bare TORNADO_PLUGIN_PATH="$work/plugins" TORNADO_DEVICE=template ./matmul)
[[ $output == "c[0] = 4096" ]] || fail "on the template, the example printed: $output"

[[ -z $(find again -name '*ze_test*') ]] || fail "the test driver was installed"
