#!/usr/bin/env bash
# A Meson project that uses an installation.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
use_installation prefix

enter_app "two words"
snippet "meson.build, with Tornado installed" >meson.build
follow_manual "With Meson"
expect_scale 1 build/app

echo '#define SCALE 2' >>matmul.h
ninja -C build
expect_scale 2 build/app

mkdir left right
mv matmul.c left/task.c
mv multiply.c right/task.c
options="preserve_path_from: meson.current_source_dir(), extra_args: '-I' + meson.current_source_dir()"
sed -i "s|'matmul.c', 'multiply.c'|'left/task.c', 'right/task.c', $options|" meson.build
ninja -C build
expect_scale 2 build/app
