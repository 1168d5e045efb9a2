core_sources += files('cells.c', 'following.c', 'meanings.c', 'pairs.c', 'radii.c', 'reach.c', 'results.c', 'roots.c', 'sides.c', 'sums.c')
