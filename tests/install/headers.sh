#!/usr/bin/env bash
# The headers compile cleanly, and the library exports what they declare and no more.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need gcc g++ clang-19 clang++-19
use_installation prefix

include=$prefix/$INCLUDEDIR library=$prefix/$LIBDIR/libtornado.so uses=$SOURCE_ROOT/tests/install/every_macro.c
uses_of_types=$SOURCE_ROOT/tests/types/strict.c
strict=(-fsyntax-only -Wall -Wextra -pedantic -Werror -I "$include")
mapfile -t headers < <(find "$include" -name '*.h' -printf '%P\n')

for header in "${headers[@]}"; do
    printf '#include <%s>\n' "$header" | tee -a all.c >"alone_${header//\//_}.c"
    echo 'int not_empty;' >>"alone_${header//\//_}.c"
done
for compiler in gcc clang-19; do
    $compiler -std=c11 "${strict[@]}" alone_*.c "$uses"
done
for compiler in g++ clang++-19; do
    $compiler -std=c++11 "${strict[@]}" -xc++ alone_*.c
    for year in 11 14 17 20; do
        $compiler -std=c++$year "${strict[@]}" -xc++ "$uses"
    done
done

# Names that end in an underscore are behind the others, and guards end in _H.
macros=$(grep -rhoP '^#define \K\w+[^_H\W]\b' "$include" --exclude=plugin.h --exclude=record.h | grep -vx TORNADO_API | sort -u)
unused=$(comm -23 <(echo "$macros") <(grep -ohE '\w+' "$uses" "$uses_of_types" | sort -u))
[[ ! $unused ]] || fail "neither $uses nor $uses_of_types uses: $unused"

exports() {
    nm --dynamic --defined-only --format=just-symbols "$1" | sort
}

gcc -fsyntax-only -I "$include" -aux-info declarations all.c
grep -F "$include/" declarations | grep -v /plugin.h: | grep -oP '\*/ extern .*?\K\w+(?= \((?!\*))' | sort -u >declared
diff declared <(exports "$library") || fail "the library's exports (>) aren't the headers' functions (<)"
! grep -v '^tornado_' declared || fail "a public name lacks the prefix"
for plugin in "$prefix/$LIBDIR"/tornado-plugins/*.so; do
    [[ $(exports "$plugin") == tornado_plugin_entry ]] || fail "$plugin exports more than its entry"
done
readelf --dynamic "$library" | grep -F 'soname: [libtornado.so.0]'
