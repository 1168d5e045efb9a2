core_sources += files('addresses.c', 'classes.c', 'hooks.c', 'launches.c', 'needs.c', 'residency.c',
  'work_arrays.c')
