core_sources += files('bins.c', 'planes.c', 'sweeps.c', 'turning.c')
