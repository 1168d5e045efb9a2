cmocka = dependency('cmocka', required: false, disabler: true)

foreach name : [
  'arena',
  'linking',
  'lowering',
  'origins',
  'session',
  'edits',
]
  test(name, executable('test_' + name, name + '.c', dependencies: [core, cmocka]))
endforeach

foreach name : ['program', 'choosing']
  test(name, executable('test_' + name, name + '.c', dependencies: [core, cmocka],
    c_args: '-DLW_INPUTS="@0@"'.format(meson.project_source_root() / 'testsuite/inputs')))
endforeach
test('compare', executable('test_compare', 'compare.c', comparison_sources, dependencies: [core, cmocka]))
test('search', executable('test_search', 'search.c', search_sources, dependencies: [core, cmocka]))
test('marks', executable('test_marks', 'marks.c', marks_sources, dependencies: [core, cmocka]))
test('retreat', executable('test_retreat', 'retreat.c', retreat_sources, dependencies: [core, cmocka]))
test('tolls', executable('test_tolls', 'tolls.c', tolls_sources, dependencies: [core, cmocka]))
test('bytecode', executable('test_bytecode', 'bytecode.c', dependencies: [arrays, core, cmocka]), timeout: 120)
