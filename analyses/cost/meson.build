core_sources += files('machine.c')
