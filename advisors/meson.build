core_sources += files('axes.c', 'decisions.c', 'estimates.c', 'mapping.c', 'plan.c', 'transfers.c',
  'wording.c')
subdir('residency')
