# Puts a test in an empty folder outside the checkout. meson.build sets the variables in capitals.
# shellcheck shell=bash
set -euo pipefail
: "${PREFIX:?run this with meson test}" "${VERSION:?}"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "SKIP install: $*"
    exit 77
}

need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

[[ ! $INSTRUMENTED ]] || skip "users' programs can't load a library with sanitizers or coverage"

work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
trap 'echo "FAILED: line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$work"
unset "${!TORNADO_@}" CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LD_LIBRARY_PATH MAKEFLAGS DESTDIR MALLOC_PERTURB_

bare() {
    env -i PATH=/usr/bin:/bin "$@"
}

on_cpu() {
    bare TORNADO_DEVICE=cpu TORNADO_CACHE_DIR="$work/cache" "$@"
}

# install_in FOLDER: it is never the prefix that Tornado was configured for.
install_in() {
    "$MESON" install -C "$BUILD_ROOT" --no-rebuild --quiet --destdir "$work/staged"
    mv "$work/staged$PREFIX" "$1"
}

# use_installation NAME: installs in a $prefix of that name, and sets up the environment as the manual does.
use_installation() {
    prefix=$work/$1
    install_in "$prefix"
    export PATH=$prefix/$BINDIR:$PATH PKG_CONFIG_PATH=$prefix/$LIBDIR/pkgconfig
}

# Makes a folder with the sources of the program, and goes there.
enter_app() {
    cp -r "$SOURCE_ROOT/tests/install/app" "$work/$1"
    cd "$work/$1"
}

# Prints the manual's block of code that opens with the comment "# TITLE".
snippet() {
    awk -v title="# $1" '$0 == title { inside = found = 1 } /^```/ { inside = 0 } inside; END { exit !found }' \
        "$SOURCE_ROOT/docs/building.md" || fail "the manual has no block called '$1'"
}

follow_manual() {
    local commands
    commands=$(snippet "$1")
    bash -ec "$commands"
}

# expect_scale N [VARIABLE=VALUE]... PROGRAM: it must run on the cpu device, with no warning.
expect_scale() {
    local output
    output=$(on_cpu "${@:2}" 2>&1) || true
    [[ $output == "scale $1" ]] || fail "in $PWD, ${*:2} printed '$output', not 'scale $1'"
}

# expect_failure TEXT COMMAND...
expect_failure() {
    local output
    ! output=$("${@:2}" 2>&1) || fail "${*:2} succeeded"
    [[ $(tr -s ' \n' ' ' <<<"$output") == *"$1"* ]] || fail "${*:2} didn't say '$1': $output"
}

# Makes a Git repository of the source tree as it is now, whether or not that is a checkout.
make_repository() {
    need git
    unset "${!GIT_@}"
    export GIT_CONFIG_GLOBAL=/dev/null
    git init --quiet --initial-branch main "$1"
    git -C "$1" --work-tree "$SOURCE_ROOT" add --all
    git -C "$1" -c user.name=Tornado -c user.email=tornado@tornado.invalid commit --quiet --message "The source tree"
    git -C "$1" reset --quiet --hard
}
