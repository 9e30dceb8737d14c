cli_sources = files(
  'arguments.c',
  'export.c',
  'list.c',
  'main.c',
  'open.c',
  'query.c',
  'record.c',
  'report.c',
  'terminal.c',
)
