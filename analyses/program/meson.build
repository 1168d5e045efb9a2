core_sources += files(
  'calls.c',
  'cloning.c',
  'constants.c',
  'effects.c',
  'flow.c',
  'flow_calls.c',
  'library.c',
  'liveness.c',
  'mentions.c',
  'objects.c',
  'program.c',
  'solver.c',
)
