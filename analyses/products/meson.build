core_sources += files('accumulation.c', 'products.c')
