core_sources += files('choices.c', 'places.c', 'session.c')
