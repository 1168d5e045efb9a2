array_sources = files('batch.c', 'cuda.c', 'emulation.c', 'explain.c', 'formulas.c', 'history.c', 'host.c', 'launch.c',
  'library.c', 'lower.c', 'memory.c', 'operations.c', 'recipe.c', 'recipes.c', 'record.c', 'run.c', 'stages.c', 'tasks.c', 'text.c',
  'views.c', 'writing.c', '../runtime/geometry.c')
array_sources += import('gnome').compile_resources('files', 'files.xml', c_name: 'lw_array_files', source_dir: 'files')
array_flags = []
if has_nvrtc
  array_sources += files('../runtime/live/driver.c', '../runtime/live/rtc.c')
  array_flags += ['-DLW_HAS_CUDA', runtime_flags]
endif
array_objects = static_library('arrays', array_sources, cuda_resources[1], live_resources[1], c_args: array_flags,
  include_directories: includes, dependencies: core_dependencies, gnu_symbol_visibility: 'hidden')
arrays = declare_dependency(link_with: array_objects)

install_headers('include/loopwright/bytecode.h', subdir: 'loopwright')
