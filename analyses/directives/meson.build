core_sources += files(
  'check.c', 'complaints.c', 'copies.c', 'defaults.c', 'fixes.c', 'mappings.c', 'queues.c', 'races.c', 'regions.c',
  'remedies.c', 'samples.c', 'scalars.c', 'states.c', 'teams.c', 'trace_exprs.c', 'trace_loops.c',
  'trace_statements.c', 'uses.c')
