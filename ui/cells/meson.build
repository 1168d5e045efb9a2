ui_sources += files('analyses.c', 'files.c', 'magics.c', 'notebook.c', 'outputs.c', 'plots.c', 'service.c',
  '../commands/cells.c', '../commands/jupyter.c')
ui_sources += import('gnome').compile_resources('jupyter_files', 'kernel.xml', c_name: 'lw_jupyter_files')
