backends_sources += files('file.c', 'itm-format.c', 'trace-file.c')
