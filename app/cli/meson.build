cli_sources = files(
  'arguments.c',
  'compare.c',
  'doctor.c',
  'export.c',
  'list.c',
  'main.c',
  'merge.c',
  'open.c',
  'query.c',
  'record.c',
  'report.c',
  'terminal.c',
)
