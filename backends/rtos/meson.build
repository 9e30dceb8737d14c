backends_sources += files(
  'custom.c',
  'expression.c',
  'freertos.c',
  'kernel.c',
  'kernels.c',
  'orti.c',
  'rtx5.c',
  'tasks.c',
  'threadx.c',
  'tokens.c',
  'zephyr.c',
)
