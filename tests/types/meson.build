suites += {'types-values': {'sources': files('values.c')}}

foreach name : ['gcc', 'clang-19']
  compiler = find_program(name, required: false)
  if compiler.found()
    test(
      'types-strict-' + name,
      compiler,
      args: ['-std=c11', '-Wall', '-Wextra', '-Wconversion', '-pedantic', '-Werror', '-fsyntax-only']
      + ['-I', meson.project_source_root() / 'include', files('strict.c')],
      suite: 'types',
    )
  endif
endforeach
