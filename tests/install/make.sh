#!/usr/bin/env bash
# make CC=tornado-cc, with each compiler.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need make gcc clang-19
use_installation prefix

for compiler in gcc clang-19; do
    export TORNADO_CC=$compiler
    # An archive of LTO objects needs the compiler's own plugin.
    plugin=$(gcc -print-file-name=liblto_plugin.so)
    [[ $compiler == gcc ]] || plugin=$($compiler -print-resource-dir)/../../LLVMgold.so
    enter_app "$compiler"
    snippet "A Makefile" >Makefile
    follow_manual "With make"
    expect_scale 1 ./app

    make --question || fail "make has more to do"
    touch --date '1 minute ago' ./*
    echo '#define SCALE 2' >>matmul.h
    follow_manual "With make"
    expect_scale 2 ./app

    # The task is in one library, and its helper in another.
    cat >>Makefile <<'END'
lib%.a: %.o
	$(AR) rcs $@ $^
libmultiply.so: multiply.o
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ -o $@
libmatmul.so: matmul.o libmultiply.so
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ -Wl,-rpath,'$$ORIGIN' -o $@
static: main.o libmatmul.a libmultiply.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@
shared: main.o libmatmul.so
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,-rpath,'$$ORIGIN' -o $@
END
    for optimisation in -fno-lto -flto; do
        rm ./*.o
        make static shared CC=tornado-cc AR="ar --plugin $plugin" LDFLAGS=-Wl,--gc-sections,--as-needed,--no-undefined \
            CFLAGS="-O2 $optimisation -Wall -Wextra -pedantic -Werror -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections"
        expect_scale 2 ./static
        expect_scale 2 ./shared
    done

    # A function has another address in an executable that isn't position-independent.
    tornado-cc -fno-pie -no-pie main.c ./libmatmul.so -o fixed
    expect_scale 2 ./fixed

    # This is more than a command line can hold.
    odd="a 'long' \"way\" \\.o"
    cp main.o "$odd"
    ar rc empty.a
    padding=$(printf './%.0s' {1..1500})
    {
        printf '%q ' -flto "$odd" matmul.c multiply.o -o long
        for _ in {1..800}; do echo "${padding}empty.a"; done
    } >arguments
    tornado-cc @arguments
    expect_scale 2 ./long
done
