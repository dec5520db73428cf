# matmul.c is built by the test of the installation, as a user would build it.
demo = executable('demo', tornado_gen.process('demo.c'), dependencies: [tornado_dep, libm])
test('demo', demo, depends: plugins, timeout: 120)
