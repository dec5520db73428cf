# The tests of README.md and docs/. docs/testing.md has the rules for their blocks of code.
manual_python = disabler()
foreach name : ['/usr/bin/python3', 'python3']
  python = find_program(name, required: false)
  if python.found() and run_command(python, '-c', 'import markdown_it', check: false).returncode() == 0
    manual_python = python
    break
  endif
endforeach
if is_disabler(manual_python)
  assert(not get_option('tests').enabled(), 'The tests of the manual need Python with markdown-it-py.')
  message('The manual is not tested: that needs Python with markdown-it-py.')
  subdir_done()
endif

test('manual-text', manual_python, args: ['-B', files('check_text.py')], suite: 'manual')
# A user's program can't load a library with sanitizers or coverage.
if 'cpu' in plugin_by_name and get_option('b_sanitize') == 'none' and not get_option('b_coverage')
  test(
    'manual-code',
    manual_python,
    args: ['-B', files('check_code.py'), tornado_cc],
    depends: [libtornado, plugins],
    suite: ['manual', 'plain'],
    timeout: 300,
  )
endif
