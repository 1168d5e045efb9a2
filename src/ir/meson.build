core_sources += files('build.c', 'directives.c', 'dump.c', 'print.c', 'tree.c')
