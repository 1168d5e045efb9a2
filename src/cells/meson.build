core_sources += files('declarations.c', 'engine.c', 'host.c', 'items.c', 'launches.c', 'outside.c', 'pasting.c',
  'process.c', 'program.c', 'scope.c', 'tokens.c', 'toolchain.c', 'units.c')
# The host's files are embedded in loopwright, and built for each session. No port has them.
core_sources += import('gnome').compile_resources('cell_files', 'files.xml', c_name: 'lw_cell_files',
  source_dir: '../runtime/cells')

# This copy is for the compiler's warnings and the linter.
static_library('cell_host', '../runtime/cells/emulation.c', '../runtime/cells/host.c', '../runtime/cells/showing.c')
