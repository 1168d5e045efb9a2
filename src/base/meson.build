core_sources += files('arena.c', 'child.c', 'error.c', 'words.c')
