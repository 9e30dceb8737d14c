backends_sources += files('serial.c', 'stream.c')
