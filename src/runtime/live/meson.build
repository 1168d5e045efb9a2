# These files are embedded in loopwright, which puts them in a port's build folder for a live session.
live_resources = import('gnome').compile_resources('files', 'files.xml', c_name: 'lw_live_files')
core_sources += live_resources

# This copy is for the compiler's warnings and the linter.
live_sources = ['capturing.c', 'channel.c', 'comparing.c', 'holding.c', 'inspecting.c', 'loaded_emulated.c', 'stopwatch.c',
  'worker.c']
has_nvrtc = has_cuda and cc.has_header('nvrtc.h', args: runtime_flags)
if has_nvrtc
  live_sources += ['compiler.c', 'loaded_cuda.c']
endif
static_library('live_runtime', live_sources, c_args: runtime_flags, include_directories: '..', build_by_default: false)
