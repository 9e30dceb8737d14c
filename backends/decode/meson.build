backends_sources += files(
  'itm.c', 'itm-clock.c', 'itm-ports.c', 'itm-recorder.c', 'itm-watches.c',
  'fields.c', 'lines.c', 'swo.c', 'swo-survey.c', 'tpiu.c',
)

backends_private_deps += [dependency('babeltrace2'), dependency('yajl')]
backends_sources += files(
  'btf.c', 'btf-recorder.c', 'chrome.c', 'chrome-recorder.c', 'ctf-recorder.c',
  'event-clock.c', 'event-recorder.c', 'systemview.c', 'systemview-recorder.c',
)
