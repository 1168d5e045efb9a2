cmocka = dependency('cmocka', required: false, disabler: true)

foreach name : [
  'arena',
]
  test(name, executable('test_' + name, name + '.c', dependencies: [core, cmocka]))
endforeach
