ui_sources += files('canvas.c', 'lanes.c', 'roofline.c', 'scaling.c', 'svg.c', 'timeline.c')
