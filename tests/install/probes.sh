#!/usr/bin/env bash
# Build systems that examine their compiler take tornado-cc for the one that it wraps.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need autoconf cmake make gcc clang-19
use_installation prefix

enter_app autoconf
cat >configure.ac <<'END'
AC_INIT([app], [1])
AC_PROG_CC
AC_PROG_CPP
AC_CHECK_HEADER([tornado.h], [], [AC_MSG_ERROR([no tornado.h])], [/**/])
AC_CHECK_HEADER([absent.h], [AC_MSG_ERROR([found absent.h])], [], [/**/])
AC_CHECK_FUNC([tornado_error], [], [AC_MSG_ERROR([no tornado_error])])
AC_CHECK_FUNC([absent], [AC_MSG_ERROR([found absent])])
AC_CHECK_SIZEOF([int], [], [/**/])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
{
    printf '%s\n' 'CC = @CC@' 'CFLAGS = @CFLAGS@ @DEFS@ -DSCALE=SIZEOF_INT'
    snippet "A Makefile"
} >Makefile.in
autoconf
./configure CC=tornado-cc
make
expect_scale 4 ./app

for pair in gcc:GNU clang-19:Clang; do
    export TORNADO_CC=${pair%:*}
    enter_app "$TORNADO_CC"
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(app C)
if(NOT CMAKE_C_COMPILER_ID STREQUAL "${pair#*:}" OR NOT CMAKE_SIZEOF_VOID_P)
  message(FATAL_ERROR "The compiler was not recognised.")
endif()
add_executable(app main.c matmul.c)
find_package(Tornado REQUIRED)
tornado_add_sources(app multiply.c)
END
    CC=tornado-cc cmake -B build
    cmake --build build
    expect_scale 1 build/app
done

# Meson reads clang's version from --version.
cat >meson.build <<'END'
project('app', 'c', default_options: 'c_std=c17')
assert(meson.get_compiler('c').version().version_compare('>=19'))
executable('app', 'main.c', 'matmul.c', 'multiply.c')
END
CC=tornado-cc "$MESON" setup build-meson
ninja -C build-meson
expect_scale 1 build-meson/app
