core_sources += files('dump.c', 'print.c', 'tree.c')
