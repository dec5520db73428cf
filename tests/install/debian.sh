#!/usr/bin/env bash
# Makes the source tarball, builds the Debian packages from it, and uses them without installing them.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need dpkg-buildpackage dh
unmet=$(cd "$SOURCE_ROOT" && dpkg-checkbuilddeps 2>&1) || skip "$unmet"

make_repository "$work/repository"
cd repository
follow_manual "A source tarball"
tar -C "$work" -xf "build-dist/meson-dist/tornado-$VERSION.tar.xz"
cd "$work/tornado-$VERSION"
DEB_BUILD_OPTIONS="noopt noautodbgsym" DEB_CFLAGS_APPEND=-g0 follow_manual "Debian packages"
cd "$work"

# The version is in the file's name, so debian/changelog must agree with meson.build.
unpack() {
    dpkg-deb --extract "$1_${VERSION}_"*.deb "$2"
}

relations=$(for package in libtornado0 tornado-tools; do dpkg-deb --field "${package}_"*.deb Depends Recommends; done)
! grep -iE 'clang|llvm|libtornado-dev|tornado-cc' <<<"$relations" || fail "the run-time packages pull in libclang"
dpkg-deb --field tornado-cc_*.deb Depends | grep libclang

libdir=usr/lib/$(dpkg-architecture --query DEB_HOST_MULTIARCH)
unpack libtornado0 "$work/run"
unpack tornado-tools "$work/run"
unpack libtornado0 "$work/develop"
unpack libtornado-dev "$work/develop"
unpack tornado-cc "$work/develop"

enter_app app
"$work/develop/usr/bin/tornado-cc" -O2 main.c matmul.c multiply.c -o app
snippet "A CMakeLists.txt" >CMakeLists.txt
CMAKE_PREFIX_PATH=$work/develop/usr follow_manual "With CMake"
expect_scale 1 build/app

"$work/develop/usr/bin/tornado-cc" "$SOURCE_ROOT/examples/from_source.c" -o from_source
[[ $(on_cpu ./from_source) == "c[0] = 512" ]] || fail "the packages can't compile a source string"

rm -r "$work/develop"
expect_scale 1 LD_LIBRARY_PATH="$work/run/$libdir" "$work/run/usr/bin/tornado" ./app
needed=$(find "$work/run" -type f \( -name '*.so*' -o -name '*.module' -o -executable \) -exec readelf --dynamic {} +)
! grep -iE 'libclang|libllvm|RUNPATH' <<<"$needed" || fail "a run-time file links libclang, or has an rpath"
