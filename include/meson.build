install_subdir('tornado', install_dir: get_option('includedir'))
install_headers('tornado.h')
