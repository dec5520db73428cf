#!/usr/bin/env bash
# find_package(Tornado) and tornado_add_sources.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need cmake make ninja gcc clang-19
use_installation "déjà vu"

enter_app manual
snippet "A CMakeLists.txt" >CMakeLists.txt
follow_manual "With CMake"
expect_scale 1 build/app

# Each way to give a flag adds a prime factor to the scale.
enter_app "two words"
mkdir "left side" "right side" "own headers" "linked headers"
mv matmul.c "left side/task.c"
mv multiply.c "right side/task.c"
mv matmul.h "linked headers"
cat >>"right side/task.c" <<'END'
#if __STDC_VERSION__ != 199901L || !defined __STRICT_ANSI__
#error "the standard is not the target's"
#endif
END
cat >"right side/CMakeLists.txt" <<'END'
find_package(Tornado REQUIRED)
add_library(helper SHARED)
tornado_add_sources(helper task.c)
set_target_properties(helper PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden)
target_link_libraries(helper settings)
target_include_directories(helper PRIVATE "../own headers")
target_compile_definitions(helper PRIVATE "OWN=(1 + 1)" "CONFIGURED=$<IF:$<CONFIG:Release>,3,1>")
target_compile_options(helper PRIVATE "SHELL:-include scale.h" $<$<COMPILE_LANGUAGE:C>:-DOPTION=5> -Wall -pedantic -Werror)
set_source_files_properties(task.c PROPERTIES COMPILE_DEFINITIONS OF_FILE=7)
END
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(app C)
find_package(Tornado REQUIRED)
string(APPEND CMAKE_C_FLAGS_RELEASE " -DGLOBAL=11")
string(APPEND CMAKE_C_FLAGS_DEBUG " -DGLOBAL=1")
add_library(settings INTERFACE)
target_include_directories(settings INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/linked headers>")
target_compile_definitions(settings INTERFACE LINKED=13)
add_subdirectory("right side" right) # Ninja loses the dependencies of an object with a space in its path

add_library(product STATIC)
tornado_add_sources(product "left side/task.c")
target_link_libraries(product PUBLIC helper)
add_executable(app main.c)
target_link_libraries(app PRIVATE product)

add_executable(together main.c)
set_target_properties(together PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF C_COMPILER_LAUNCHER "env;--unset=NOTHING")
target_precompile_headers(together PRIVATE <tornado.h>)
tornado_add_sources(together "left side/task.c")
tornado_add_sources(together "$<1:${PROJECT_SOURCE_DIR}/right side/task.c>")
target_link_libraries(together PRIVATE settings)
END

# try_generator GENERATOR COMPILER CONFIGURATION FOLDER_OF_PROGRAMS SCALE
try_generator() {
    echo '#define SCALE (OWN * CONFIGURED * OPTION * OF_FILE * GLOBAL * LINKED)' >"own headers/scale.h"
    rm -rf "build it"
    CC=$2 cmake -B "build it" -G "$1" -DCMAKE_BUILD_TYPE="$3"
    cmake --build "build it" --config "$3"
    expect_scale "$5" "build it/$4/app"
    expect_scale 1 "build it/$4/together"
    echo '#define SCALE 17' >"own headers/scale.h"
    cmake --build "build it" --config "$3"
    expect_scale 17 "build it/$4/app"
}
try_generator "Unix Makefiles" gcc Release . $((2 * 3 * 5 * 7 * 11 * 13))
try_generator "Ninja Multi-Config" clang-19 Debug Debug $((2 * 5 * 7 * 13))

# configure LANGUAGES COMMAND...
configure() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' "project(app $1)" "${@:2}" >CMakeLists.txt
    cmake --fresh -B build -DTornado_DIR="$prefix/$LIBDIR/cmake/Tornado"
}
enter_app mistakes
for wanted in "$VERSION EXACT" "${VERSION%%.*}" "0...$VERSION" "0...<999"; do
    configure NONE "find_package(Tornado $wanted REQUIRED)"
done
for wanted in 999 "$VERSION.1" "0...<$VERSION"; do
    expect_failure "compatible with requested version" configure NONE "find_package(Tornado $wanted REQUIRED)"
done
uses=('find_package(Tornado REQUIRED)' 'add_executable(app)' 'tornado_add_sources(app main.cpp)')
expect_failure "add C to the project's languages" configure NONE "${uses[@]}"
expect_failure "tasks must be in C files" configure C "${uses[@]}"
rm "$prefix/$BINDIR/tornado-cc"
expect_failure "install the package tornado-cc" configure C "${uses[@]/.cpp/.c}"
