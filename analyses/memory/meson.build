core_sources += files('bins.c')
