core_sources += files('places.c', 'session.c')
