project('loopwright', 'c',
  version: '0.1.0',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c17', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized', 'strip=true'])

add_project_arguments('-D_GNU_SOURCE', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wshadow',
  '-DLW_VERSION="@0@"'.format(meson.project_version()), language: 'c')

cc = meson.get_compiler('c')
includes = include_directories('.', 'src')
# ccache keeps nothing that is compiled with a precompiled header.
precompiled = 'ccache' in ' '.join(cc.cmd_array()) ? [] : 'src/precompiled.h'

# Each folder adds its files, and the libraries that it is the door to.
core_sources = []
core_dependencies = [dependency('gio-2.0', version: '>=2.74'), cc.find_library('m')]
subdir('src/base')
subdir('src/ir')
subdir('src/front')
subdir('src/rewrite')
subdir('src/runtime')
subdir('src/runtime/check')
subdir('src/runtime/live')
subdir('analyses/program')
subdir('analyses/loops')
subdir('analyses/pairs')
subdir('analyses/products')
subdir('analyses/memory')
subdir('analyses/cost')
subdir('analyses/distances')
subdir('analyses/directives')
subdir('advisors')
subdir('advisors/lessons')
subdir('advisors/plugins')
subdir('advisors/writers')
subdir('profiles')
subdir('src/session')
subdir('src/cells')

core_library = static_library('loopwright', core_sources, c_pch: precompiled,
  include_directories: includes, dependencies: core_dependencies)
core = declare_dependency(link_with: core_library, include_directories: includes,
  dependencies: core_dependencies)

subdir('src/arrays')
# It takes from the core only what it calls, so it needs neither libclang nor the ui's libraries.
arrays_library = shared_library('loopwright-arrays', link_whole: array_objects, dependencies: core,
  link_args: '-Wl,--exclude-libs=libloopwright.a', install: true)

subdir('ui')
# -no-pie spares each start the relocation of half a million pointers in the sanitizers' tables.
program = executable('loopwright', 'src/main.c', ui_sources, c_pch: precompiled, dependencies: [arrays, core, ui_dependencies],
  link_args: get_option('b_sanitize') == 'none' ? [] : ['-no-pie'],
  install: true, install_rpath: llvm_libraries.startswith('/usr/lib') ? '' : llvm_libraries)
subdir('src/packaging')
subdir('testsuite/unit')
