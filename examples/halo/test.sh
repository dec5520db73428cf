#!/usr/bin/env bash
# Runs the stencil on one rank and on two, on the two devices of the "remote" test back end.
#   test.sh MPIRUN PROGRAM
set -euo pipefail
mpirun=$1 program=$2

# Ranks stay on this machine, which may be a container with one core, no ssh and only root.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
export OMPI_MCA_btl_vader_single_copy_mechanism=none
# Open MPI never frees some of its memory.
export ASAN_OPTIONS=detect_leaks=0

run() {
    TORNADO_DEVICE=remote "$mpirun" --oversubscribe --bind-to none -n "$1" "$program"
}

expect() {
    [[ $1 == *"$2"* ]] || {
        printf 'FAILED: no "%s" in:\n%s\n' "$2" "$1" >&2
        exit 1
    }
}

one=$(run 1)
two=$(run 2)
expect "$one" "a step copies 0 bytes in and 0 out"
expect "$one" "as in plain C"
expect "$two" "$(grep '^total heat' <<<"$one")"
# One row of 256 floats each way, less the first column, which no task writes.
expect "$two" "on remote:0: a step copies 1024 bytes in and 1020 out"
expect "$two" "on remote:1: a step copies 1024 bytes in and 1020 out"
