subdir('ir')
subdir('front')

# Each folder adds its files to the run-time compiler.
jit_sources = []
subdir('normalise')
subdir('analysis')
subdir('schedule')
subdir('emit')
subdir('driver')
