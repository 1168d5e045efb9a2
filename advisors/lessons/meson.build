core_sources += files('lessons.c')
core_sources += import('gnome').compile_resources('lesson_pages', 'pages.xml',
  c_name: 'lw_lessons', source_dir: 'pages')
