core_sources += files('assumed.c', 'cost.c', 'device.c', 'host.c', 'machine.c', 'memory.c', 'rows.c', 'sizes.c', 'values.c', 'work.c')
core_sources += files('products.c')
core_sources += files('halos.c', 'members.c', 'waves.c')
