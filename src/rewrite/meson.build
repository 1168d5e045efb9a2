core_sources += files('diff.c', 'edits.c')
