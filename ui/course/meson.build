ui_sources += files('dialogue.c', 'marking.c', 'progress.c', 'steps.c')
ui_sources += import('gnome').compile_resources('course_files', 'steps.xml',
  c_name: 'lw_course', source_dir: 'steps')
