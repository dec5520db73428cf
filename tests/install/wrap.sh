#!/usr/bin/env bash
# A Meson project that fetches Tornado with Git, and runs from its build tree.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
make_repository "$work/repository"

enter_app "two words"
mkdir subprojects
snippet "In subprojects/tornado.wrap" | sed "s|^url = .*|url = file://$work/repository|" >subprojects/tornado.wrap
cat >>matmul.h <<'END'
#if defined _GNU_SOURCE || defined TORNADO_VERSION || __has_include("core/plans/plan.h")
#error "Tornado's own flags have reached the program"
#endif
END

snippet "meson.build, with Tornado installed" >meson.build
"$MESON" setup build --optimization=0 -Ddebug=false -Dc_std=c11 --warnlevel=3 --werror --force-fallback-for=tornado
targets=$(ninja -C build -t targets all)
! grep -E '^subprojects/tornado/(tests|examples|bench)/' <<<"$targets" || fail "the subproject builds more than it must"

# Asking for a program is enough to get the plugins.
ninja -C build app
expect_scale 1 build/app

snippet "meson.build, with Tornado as a subproject" >meson.build
cat >>meson.build <<'END'
executable('scaled', 'main.c', tornado_gen.process('matmul.c', 'multiply.c', extra_args: '-DSCALE=3'), dependencies: tornado_dep)
custom_target(
  input: ['main.c', 'matmul.c', 'multiply.c'],
  output: 'wrapped',
  command: [find_program('tornado-cc'), '@INPUT@', '-o', '@OUTPUT@'],
)
END
ninja -C build app scaled wrapped
expect_scale 1 build/app
expect_scale 3 build/scaled
expect_scale 1 build/wrapped
