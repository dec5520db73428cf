#!/usr/bin/env bash
# Each tool has --help, --version, a man page with all of its options, and the usual exit statuses.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
use_installation prefix
[[ -d $prefix/$MANDIR ]] || skip "the man pages weren't built: they need help2man"

# expect_status N COMMAND...: a failure is explained on stderr.
expect_status() {
    local status=0
    "${@:2}" 2>errors || status=$?
    ((status == $1)) || fail "${*:2} gave the status $status, not $1"
    [[ $1 == 0 && ! -s errors || $1 != 0 && -s errors ]] || fail "${*:2} gave $status, and on stderr: $(<errors)"
}

declare -A usage_status=([tornado-cc]=1) failure_status=([tornado]=125)
for path in "$prefix/$BINDIR"/*; do
    tool=${path##*/}
    expect_status 0 "$tool" --version >version
    grep -x "$tool $VERSION" version
    expect_status 0 "$tool" --help >help
    grep "^Usage: $tool " help
    while read -r option; do
        grep -qF -- "${option//-/\\-}" "$prefix/$MANDIR/man1/$tool.1" || fail "the man page of $tool lacks $option"
    done < <(grep -oE -- '--\w+' help)

    expect_status "${usage_status[$tool]:-2}" "$tool" --no-such-option >output
    [[ ! -s output ]] || fail "$tool complains on stdout"
    expect_status "${failure_status[$tool]:-1}" "$tool" --help >/dev/full
    expect_status "${failure_status[$tool]:-1}" "$tool" --version >/dev/full
done

expect_status 1 tornado-devices >/dev/full
expect_status 1 tornado-devices --json >/dev/full
expect_status 1 tornado-conformance --list >/dev/full
expect_status 1 tornado-conformance --source host-c >/dev/full
expect_status 1 tornado-conformance --check "$(tornado-conformance --list | sed -n 1p)" "$prefix/$LIBDIR/tornado-plugins/cpu.so" >/dev/full
expect_status 1 tornado-cc --emit=ir "$SOURCE_ROOT/examples/matmul.c" >/dev/full
