subdir('tornado-devices')
