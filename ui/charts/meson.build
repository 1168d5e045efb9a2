ui_sources += files('canvas.c', 'lanes.c', 'roofline.c', 'svg.c', 'timeline.c')
