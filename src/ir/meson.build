core_sources += files('directives.c', 'dump.c', 'print.c', 'tree.c')
