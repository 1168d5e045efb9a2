ui_sources += files('arrays.c', 'attempts.c', 'crew.c', 'dialogue.c', 'kernels.c', 'live.c', 'orders.c', 'peers.c', 'replies.c',
  'screen.c')
