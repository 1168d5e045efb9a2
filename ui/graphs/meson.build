ui_sources += files('arrangement.c', 'boxes.c', 'calls.c', 'dependences.c', 'export.c', 'movement.c', 'outline.c')
ui_dependencies += [dependency('libgvc', include_type: 'system')]
