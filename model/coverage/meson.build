model_sources += files('coverage.c', 'fold.c', 'merge.c', 'selection.c', 'stored.c')
