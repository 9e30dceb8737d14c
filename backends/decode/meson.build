backends_sources += files(
  'itm.c', 'itm-clock.c', 'itm-ports.c', 'itm-recorder.c', 'itm-watches.c',
  'swo.c', 'swo-survey.c', 'tpiu.c',
)
