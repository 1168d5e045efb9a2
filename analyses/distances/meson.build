core_sources += files('distances.c', 'references.c')
