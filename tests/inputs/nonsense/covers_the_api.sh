#!/bin/sh
# Usage: covers_the_api.sh LIBRARY TESTS
# Fails if the shared LIBRARY exports a name that the archive TESTS doesn't use.
set -eu

exported=$(nm --dynamic --defined-only --format=posix "$1" | awk '$1 ~ /^tornado_/ { sub(/@.*/, "", $1); print $1 }')
used=$(nm --undefined-only --format=posix "$2" | cut -d' ' -f1)
test -n "$exported"

status=0
for name in $exported; do
    if ! echo "$used" | grep -qx "$name"; then
        echo "$name has no test in tests/inputs/nonsense: give it null handles and senseless values there"
        status=1
    fi
done
exit $status
