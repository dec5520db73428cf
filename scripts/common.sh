# What scripts/test and scripts/demo share. They source it from the project's root.
# shellcheck shell=bash

# shellcheck disable=SC2034 # the scripts use it
build_packages=(
    gcc libc6-dev meson ninja-build pkgconf
    libclang-19-dev libgmp-dev libhwloc-dev libisl-dev libjansson-dev libltdl-dev libsleef3 libxxhash-dev
    ocl-icd-libopencl1 opencl-c-headers spirv-headers spirv-tools g++ libze-dev libexpat1-dev libxrt-dev uuid-dev
)

step() {
    printf '\n== %s\n' "$*"
}

die() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

# Installs those of the Debian packages that are missing. Without apt, they are the user's to provide.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get, so this assumes that you have the equivalents of: $*"
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "there is no sudo. As root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    step "Installing ${missing[*]}"
    # One unreachable source fails the update, though the others may have all that we need.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# configure DIRECTORY OPTION...
# Meson remembers what it didn't find, so an existing directory looks again.
configure() {
    if [[ -f $1/build.ninja ]]; then
        meson setup --reconfigure "$@"
    else
        meson setup "$@"
    fi
}
