# These files are embedded in loopwright, which copies them into each port as check/.
core_sources += import('gnome').compile_resources('files', 'files.xml', c_name: 'lw_check_files')

# Each port builds its own checker. These copies are for the compiler's warnings, the linter and the tests.
comparison_sources = files('compare.c', 'fields.c', 'support.c')
search_sources = files('search.c', 'support.c')
bench = declare_dependency(dependencies: [cc.find_library('m'), dependency('dl')],
  link_with: static_library('check-bench', comparison_sources, 'activity.c', 'gpu.c', 'json.c', 'judge.c', 'limits.c',
    'observed.c', 'options.c', 'process.c', 'scratch.c', 'summary.c', 'trial.c'))
executable('lw-check', 'main.c', 'results.c', dependencies: bench)
executable('lw-tune', 'search.c', 'tune.c', 'variants.c', dependencies: bench)
static_library('check-preload', 'preload_clock.c', 'preload_files.c', 'preload_launches.c', 'preload_maths.c')

nvcc = find_program('nvcc', required: false)
if nvcc.found()
  cuda_headers = ['-isystem', import('fs').parent(nvcc.full_path()) / '../include']
  if cc.has_header('cupti.h', args: cuda_headers)
    static_library('check-cupti', 'cupti.c', c_args: cuda_headers)
  endif
endif
