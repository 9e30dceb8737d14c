gui_sources = files(
  'document.c',
  'main.c',
  'memory.c',
  'notices.c',
  'option-row.c',
  'record-form.c',
  'welcome.c',
  'window-again.c',
  'window-export.c',
  'window-files.c',
  'window.c',
  'workspace.c',
)
