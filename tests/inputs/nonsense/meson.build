nonsense = static_library('nonsense', 'arrays.c', 'graphs.c', 'modules.c', 'nonsense.c', 'plans.c', dependencies: fixture_dep)
test('inputs-nonsense-covers-the-api', find_program('covers_the_api.sh'), args: [libtornado, nonsense], suite: 'inputs')

program = executable('inputs-nonsense', '../../core/on_device.c', link_whole: nonsense, dependencies: fixture_dep)
foreach device : ['cpu', 'remote']
  test(
    'inputs-nonsense-' + device,
    program,
    suite: 'inputs',
    env: {'TORNADO_DEVICE': device, 'TORNADO_PLUGIN_PATH': remote_folder},
    depends: [plugins, remote_plugin, tornado_cc],
    timeout: 120,
  )
endforeach
