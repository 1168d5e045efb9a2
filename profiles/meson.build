core_sources += files('backups.c', 'checker.c', 'columns.c', 'devices.c', 'documents.c', 'journal.c', 'preferences.c', 'resources.c', 'runs.c', 'store.c', 'timings.c', 'tunings.c', 'workshop.c')
core_dependencies += [dependency('sqlite3'), dependency('jansson')]
subdir('probes')
