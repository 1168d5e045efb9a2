# These are embedded in loopwright, and built on the machine that they measure.
core_sources += import('gnome').compile_resources('probes', 'probes.xml', c_name: 'lw_probes')
