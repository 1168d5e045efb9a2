core_sources += files('choices.c', 'evidence.c', 'history.c', 'instrument.c', 'places.c', 'profile.c', 'session.c', 'standing.c',
  'fingerprints.c', 'ledger.c', 'seals.c', 'watch.c')
