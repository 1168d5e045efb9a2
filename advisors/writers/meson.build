core_sources += files('compiling.c', 'editing.c', 'manifest.c', 'save.c', 'lines.c', 'sources.c', 'targets.c', 'cuda/arrays.c', 'cuda/atomics.c',
  'cuda/addresses.c', 'cuda/calls.c', 'cuda/causes.c', 'cuda/cuda.c', 'cuda/entries.c', 'cuda/tiny.c', 'cuda/expressions.c', 'cuda/host.c', 'cuda/inputs.c', 'cuda/inspect.c',
  'cuda/kernel.c', 'cuda/launcher.c', 'cuda/names.c', 'cuda/results.c', 'cuda/sharing.c', 'cuda/source.c',
  'cuda/stages.c', 'cuda/statements.c', 'cuda/tuning.c', 'cuda/types.c', 'cuda/values.c')

core_sources += files('cuda/bins.c', 'cuda/heap.c', 'cuda/points.c', 'cuda/tiles.c', 'cuda/sweeps.c', 'cuda/trials.c', 'cuda/turning.c', 'cuda/products.c')

# The files that every CUDA port gets are embedded in loopwright.
cuda_file_list = configure_file(input: 'cuda/files.xml.in', output: 'cuda_files.xml',
  configuration: {'RUNTIME_FILES': '</file><file>'.join(runtime_files)})
cuda_resources = import('gnome').compile_resources('cuda_files', cuda_file_list, c_name: 'lw_cuda_files',
  source_dir: ['cuda/files', '../../src/runtime'])
core_sources += cuda_resources

core_sources += files('directives/clauses.c', 'directives/conditions.c', 'directives/constructs.c',
  'directives/directives.c', 'directives/extents.c', 'directives/holding.c', 'directives/lifetimes.c',
  'directives/nests.c', 'directives/owners.c', 'directives/pragmas.c', 'directives/rewrites.c',
  'directives/routines.c', 'directives/scalars.c', 'directives/scopes.c', 'directives/sections.c',
  'directives/spelling.c', 'directives/sums.c', 'directives/tallies.c', 'directives/touches.c',
  'directives/updates.c', 'directives/rows.c', 'directives/groups.c', 'directives/shapes.c',
  'directives/reshaping.c', 'directives/thresholds.c', 'directives/parts.c',
  'directives/geometry.c', 'directives/blocks.c',
  'directives/clearing.c', 'directives/prefixes.c')
core_sources += import('gnome').compile_resources('directive_files', 'directives/files.xml',
  c_name: 'lw_directive_files', source_dir: ['directives/files', '../../src/runtime/gomp'])

core_sources += files('vulkan/constants.c', 'vulkan/expressions.c', 'vulkan/functions.c', 'vulkan/keywords.c',
  'vulkan/library.c', 'vulkan/locals.c', 'vulkan/places.c', 'vulkan/shader.c', 'vulkan/statements.c', 'vulkan/sweeps.c',
  'vulkan/types.c', 'vulkan/vulkan.c')
core_sources += import('gnome').compile_resources('vulkan_files', 'vulkan/files.xml', c_name: 'lw_vulkan_files',
  source_dir: ['vulkan/files', '../../src/runtime/vulkan'])
core_sources += files('cuda/colours.c', 'cuda/direct_sum.c', 'cuda/pairs.c')

core_sources += files('mpi/cuda_mpi.c', 'mpi/ranks.c', 'mpi/scaling.c', 'mpi/touches.c')
core_sources += import('gnome').compile_resources('mpi_files', 'mpi/files.xml', c_name: 'lw_mpi_files',
  source_dir: ['mpi/files', '../../src/runtime/ranks'])

core_sources += files('bare/for_cuda.c', 'bare/for_threads.c')

core_sources += files('callable/interface.c', 'callable/keeping.c', 'callable/library.c', 'callable/model.c')
core_sources += import('gnome').compile_resources('callable_files', 'callable/files.xml', c_name: 'lw_callable_files',
  source_dir: ['callable/files', '../../src/runtime/callable'])
