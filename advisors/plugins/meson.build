core_sources += files('guest.c', 'nodes.c', 'plugins.c')
core_dependencies += dependency('dl')

install_headers('include/loopwright/plugin.h', subdir: 'loopwright')
