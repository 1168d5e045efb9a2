# These are embedded in loopwright, and built on the machine that they measure.
core_sources += import('gnome').compile_resources('probes', 'probes.xml', c_name: 'lw_probes')

# These copies are for the compiler's warnings and the linter. The watcher's functions are called only by code
# that the compiler and the linker make, and have no header.
static_library('probes', 'sampler.c', 'watcher.c', c_args: ['-DLW_LOOPS=1', '-Wno-missing-prototypes'])
