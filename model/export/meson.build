model_private_deps += dependency('yajl')
model_sources += files('csv.c', 'export.c', 'json.c', 'number.c', 'printer.c', 'text.c')
model_sources += files('cobertura.c', 'coverage-report.c', 'lcov.c', 'markdown.c')
model_sources += files('folded.c', 'gmon.c', 'inputs.c', 'hits.c', 'readprofile.c')
