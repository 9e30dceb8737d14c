model_private_deps += [
  dependency('libelf'),
  dependency('libdw'),
  dependency('capstone', include_type: 'system'),
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
]
model_sources += files(
  'die.c',
  'elf-file.c',
  'image.c',
  'line-table.c',
  'load-bodies.c',
  'load-elf.c',
  'load-lines.c',
  'load-map.c',
  'load-scopes.c',
  'loader.c',
  'names.c',
  'paths.c',
  'places.c',
  'program.c',
  'ranges.c',
)
