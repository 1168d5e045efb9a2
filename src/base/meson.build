core_sources += files('arena.c', 'child.c', 'error.c', 'paths.c', 'words.c')
