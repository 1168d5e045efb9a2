# Nothing here is linked into loopwright. These files, relative to this folder, are copied into each port.
runtime_files = [
  'emulated_threads.h',
  'lw.h',
  'lw_combine.cuh',
  'lw_emulated.cuh',
  'lw_kernel.cuh',
  'lw_launch.h',
  'lw_threads.cuh',
  'runtime.mk',
]
