model_sources += files('palette.c')
