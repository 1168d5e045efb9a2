llvm_config = find_program('llvm-config-19', 'llvm-config')
llvm_libraries = run_command(llvm_config, '--libdir', check: true).stdout().strip()
llvm_headers = run_command(llvm_config, '--includedir', check: true).stdout().strip()
llvm_version = run_command(llvm_config, '--version', check: true).stdout().split('.')[0]
assert(llvm_version.to_int() >= 19, 'libclang 19 or later is needed (Debian: libclang-19-dev and llvm-19)')

core_dependencies += dependency('jansson')
core_dependencies += dependency('threads')
core_dependencies += declare_dependency(
  compile_args: ['-isystem', llvm_headers,
    '-DLW_CLANG_RESOURCES="@0@"'.format(llvm_libraries / 'clang' / llvm_version)],
  dependencies: cc.find_library('clang', dirs: llvm_libraries))

core_sources += files(
  'cache.c', 'constants.c', 'cursors.c', 'database.c', 'diagnostics.c', 'exact.c', 'exprs.c', 'extensions.c', 'flags.c',
  'for_parts.c', 'front.c', 'initialisers.c', 'inputs.c', 'link.c', 'makefile.c',
  'clause_exprs.c', 'clauses.c', 'origins.c', 'parse.c', 'pragmas.c', 'scan.c', 'serial.c',
  'sniff.c', 'stmts.c', 'symbols.c', 'types.c', 'workers.c')
