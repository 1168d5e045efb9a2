core_sources += files('bounds.c', 'cheap.c', 'conflicts.c', 'dependence.c', 'entry.c', 'equations.c', 'footprints.c',
  'formulas.c', 'search.c',
  'guards.c', 'levels.c', 'loops.c', 'memories.c', 'nests.c', 'operations.c', 'overlaps.c', 'problem.c', 'scalars.c',
  'scratch.c', 'solver.c', 'state.c', 'subscripts.c', 'terms.c', 'trips.c', 'updates.c', 'verdict.c',
  'walk_call.c', 'walk_expr.c', 'walk_loop.c', 'walk_memory.c', 'walk_stmt.c', 'witness.c', )
core_dependencies += dependency('isl')
