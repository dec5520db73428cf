# libclang ships no pkg-config file, and distributions keep each version under a prefix of its own.
clang_prefixes = []
if get_option('libclang_prefix') != ''
  clang_prefixes += get_option('libclang_prefix')
else
  foreach version : ['19', '20', '21', '18', '17']
    clang_prefixes += ['/usr/lib/llvm-' + version, '/usr/lib64/llvm' + version]
  endforeach
  clang_prefixes += ['/usr/local', '/usr']
endif

libclang = disabler()
foreach prefix : clang_prefixes
  if import('fs').is_file(prefix / 'include/clang-c/Index.h')
    libclang = declare_dependency(
      dependencies: cc.find_library('clang', dirs: [prefix / 'lib', prefix / 'lib64']),
      compile_args: prefix == '/usr' ? [] : ['-isystem', prefix / 'include'],
    )
    clang_library_dir = prefix / 'lib'
    break
  endif
endforeach
if is_disabler(libclang) or not cc.has_function('clang_getCursorBinaryOperatorKind', dependencies: libclang)
  error('tornado-cc needs libclang 17 or later: install libclang-19-dev, or set -Dlibclang_prefix')
endif

front_library = static_library(
  'front',
  'context.c',
  'copy.c',
  'diagnose.c',
  'expr.c',
  'front.c',
  'function.c',
  'initialiser.c',
  'jump.c',
  'library.c',
  'maths.c',
  'memory.c',
  'operators.c',
  'parse.c',
  'pragma.c',
  'selection.c',
  'signature.c',
  'source.c',
  'stmt.c',
  'token.c',
  'types.c',
  'unit.c',
  'variable.c',
  dependencies: [ir_dep, libclang],
  gnu_symbol_visibility: 'hidden',
)
front_dep = declare_dependency(link_with: front_library, include_directories: includes)
