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
