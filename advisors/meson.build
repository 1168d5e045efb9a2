core_sources += files('axes.c', 'decisions.c', 'estimates.c', 'mapping.c', 'plan.c', 'transfers.c',
  'foresight.c', 'variants.c', 'wording.c')
core_sources += files('limits.c', 'movement.c', 'occupancy.c')
subdir('residency')
core_sources += files('advice.c', 'transformations/code.c', 'transformations/distribution.c', 'transformations/drafts.c',
  'transformations/expansion.c', 'transformations/fusion.c', 'transformations/members.c', 'transformations/nests.c',
  'transformations/peeling.c', 'transformations/scan.c')
core_sources += files('alternatives.c', 'groundwork.c', 'settings/data.c', 'settings/facts.c', 'settings/extents.c', 'settings/distribution.c', 'settings/layouts.c',
  'settings/refutation.c', 'settings/settings.c', 'settings/threads.c')
core_sources += files('grids.c', 'settings/optimisations.c', 'stages.c')
core_sources += files('methods.c')
core_sources += files('fusion/contraction.c', 'fusion/groups.c', 'fusion/legality.c')
