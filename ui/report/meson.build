ui_sources += files('charts.c', 'checks.c', 'document.c', 'html.c', 'listings.c', 'loops.c', 'markdown.c',
  'remaining.c', 'report.c', 'summary.c')
ui_sources += import('gnome').compile_resources('report_files', 'files.xml', c_name: 'lw_report')
