# Nothing here is linked into loopwright. These files, relative to this folder, are copied into each port.
runtime_files = [
  'alarms.c',
  'allocations.c',
  'allocations.h',
  'allocators.c',
  'arrays.c',
  'bins.c',
  'choice.c',
  'colouring.c',
  'cuda_copies.c',
  'cuda_copies.h',
  'cuda_device.c',
  'device.h',
  'emulated_device.c',
  'emulated_races.c',
  'emulated_races.h',
  'emulated_threads.c',
  'emulated_threads.h',
  'fitting.c',
  'foresight.c',
  'geometry.c',
  'geometry.h',
  'graphs.c',
  'guards.c',
  'hooks.c',
  'hooks.h',
  'intervals.c',
  'intervals.h',
  'lw.h',
  'lw_abreast.cuh',
  'lw_bands.cuh',
  'lw_bins.cuh',
  'lw_blocks.cuh',
  'lw_colouring.h',
  'lw_colours.cuh',
  'lw_combine.cuh',
  'lw_complex.cuh',
  'lw_direct_sum.cuh',
  'lw_emulated.cuh',
  'lw_graphs.cuh',
  'lw_graphs.h',
  'lw_kernel.cuh',
  'lw_launch.h',
  'lw_launcher.cuh',
  'lw_library.cuh',
  'lw_narrow.cuh',
  'lw_neighbours.h',
  'lw_pairs.cuh',
  'lw_points.cuh',
  'lw_product.cuh',
  'lw_products.h',
  'lw_search.cuh',
  'lw_search_launches.cuh',
  'lw_sweep_offers.cuh',
  'lw_sweeps.cuh',
  'lw_sweeps.h',
  'lw_threads.cuh',
  'lw_tiles.cuh',
  'lw_towers.cuh',
  'lw_turning.cuh',
  'marks.c',
  'marks.h',
  'neighbours.c',
  'pool.c',
  'pool.h',
  'products.c',
  'ranks.h',
  'reach.c',
  'report.c',
  'report.h',
  'residency.c',
  'residency.h',
  'retreat.c',
  'rows.c',
  'rows.h',
  'run.c',
  'run.h',
  'runtime.mk',
  'shadow.c',
  'startup.c',
  'startup.h',
  'support.c',
  'support.h',
  'sweeps.c',
  'tolls.c',
  'transfers.c',
  'transfers.h',
  'trials.c',
  'workspace.c',
  'wrapped.h',
]

# Each port builds its own runtime. This copy is for the compiler's warnings and the linter.
runtime_sources = []
runtime_flags = []
nvcc = find_program('nvcc', required: false)
if nvcc.found()
  # The nvcc on PATH may be a script that stands far from the toolkit, so it is asked where that is.
  foreach line : run_command(nvcc, '--dryrun', 'any.o', check: false).stderr().split('\n')
    if line.startswith('#$ TOP=')
      runtime_flags += ['-isystem', line.split('TOP=')[1] / 'include']
    endif
  endforeach
endif
has_cuda = cc.has_header('cuda_runtime_api.h', args: runtime_flags)
foreach file : runtime_files
  if file.endswith('.c') and (has_cuda or not file.startswith('cuda_'))
    runtime_sources += file
  endif
endforeach
marks_sources = files('marks.c')
retreat_sources = files('retreat.c')
tolls_sources = files('tolls.c')
static_library('runtime', runtime_sources, c_args: runtime_flags, build_by_default: false)
if cc.has_header('vulkan/vulkan_core.h')
  static_library('vulkan_runtime', 'vulkan/commands.c', 'vulkan/context.c', 'vulkan/memory.c', 'vulkan/passes.c', 'vulkan/records.c',
    'vulkan/shaders.c', 'vulkan/spirv.c', build_by_default: false)
endif
mpi = dependency('ompi-c', required: false, include_type: 'system')
if mpi.found()
  static_library('rank_runtime', 'ranks/boxes.c', 'ranks/exchange.c', 'ranks/footprints.c', 'ranks/once.c',
    'ranks/results.c', 'ranks/runs.c', 'ranks/sets.c', 'ranks/shares.c', 'ranks/sums.c', 'ranks/world.c', dependencies: mpi,
    build_by_default: false)
endif
static_library('callable_runtime', 'callable/calling.c', 'callable/lending.c', build_by_default: false)
