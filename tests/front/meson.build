front_variants = {
  'default': {'compiler': cc.cmd_array(), 'flags': ['-O1']},
  'flags': {'compiler': cc.cmd_array(), 'flags': ['-funsigned-char', '-fshort-enums', '-fwrapv', '-std=gnu2x']},
}
front_clang = find_program('clang-19', required: false)
if front_clang.found()
  front_variants += {'clang': {'compiler': [front_clang.full_path()], 'flags': []}}
endif

meaning_dep = declare_dependency(
  link_whole: static_library('meaning', 'meaning.c', dependencies: [suite_dep, ir_dep]),
  dependencies: interpreter_dep,
)
foreach variant, settings : front_variants
  command = [tornado_cc, settings['flags'], '-w', '-fPIC', '-ffp-contract=off', '-D_GNU_SOURCE']
  foreach word : settings['compiler']
    command += '--cc=' + word
  endforeach
  objects = []
  foreach name : ['arithmetic', 'control', 'maths', 'memory']
    objects += custom_target(
      input: 'samples' / name + '.c',
      output: '@0@-@1@.o'.format(name, variant),
      depfile: '@0@-@1@.d'.format(name, variant),
      command: command + ['-I', meson.project_source_root(), '-MD', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    )
  endforeach
  suites += {'front-meaning-' + variant: {'sources': objects, 'dependencies': meaning_dep}}
endforeach

workshop_dep = declare_dependency(
  link_with: static_library('workshop', 'workshop.c', dependencies: [suite_dep, rig_dep]),
  dependencies: rig_dep,
)
front_paths = ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root())]
foreach folder : ['bindir', 'libdir', 'includedir']
  front_paths += '-D@0@="@1@"'.format(folder.to_upper(), get_option(folder))
endforeach
# The driver's tests link programs that have no sanitizer.
foreach name : ['diagnostics', 'marks'] + (get_option('b_sanitize') == 'none' ? ['driver'] : [])
  suites += {
    'front-' + name: {
      'sources': files(name + '.c'),
      'c_args': front_paths,
      'dependencies': workshop_dep,
      'depends': [tornado_cc, libtornado],
      'suite': name == 'driver' ? 'plain' : [],
    },
  }
endforeach
