model_sources += files('budget.c', 'busy.c', 'compare.c')
