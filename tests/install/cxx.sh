#!/usr/bin/env bash
# A C++ program runs tasks from C files.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need g++ clang++-19
use_installation prefix

enter_app app
follow_manual "From C++"
expect_scale 1 ./app

read -ra flags <<<"$(pkg-config --cflags --libs tornado)"
for command in "g++ -std=c++11 -O2" "clang++-19 -std=c++20"; do
    $command -Wall -Wextra -pedantic -Werror main.cpp matmul.o multiply.o "${flags[@]}" -o app
    expect_scale 1 ./app
done

follow_manual "With pkg-config"
expect_scale 1 ./plain
