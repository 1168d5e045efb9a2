core_sources += files('bins.c', 'patterns.c', 'planes.c', 'sweeps.c', 'turning.c')
