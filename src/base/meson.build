core_sources += files('arena.c', 'error.c', 'words.c')
