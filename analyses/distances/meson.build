core_sources += files('access_functions.c', 'coordinates.c', 'distances.c', 'references.c', 'relations.c')
