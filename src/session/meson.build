core_sources += files('choices.c', 'evidence.c', 'history.c', 'instrument.c', 'places.c', 'profile.c', 'session.c',
  'watch.c')
