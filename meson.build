project('fwprof', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

application_id = 'org.fwprof.Fwprof'
pkgdatadir = get_option('prefix') / get_option('datadir') / 'fwprof'

assert(host_machine.endian() == 'little', 'Recordings are read in place, as little-endian')

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="fwprof"',
  '-DG_LOG_DOMAIN="fwprof"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wformat=2', '-Wvla',
  '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  language: 'c',
)

gnome = import('gnome')
i18n = import('i18n')
arm_gcc = find_program('arm-none-eabi-gcc',
                       required: get_option('tests') or get_option('demo').enabled())

subdir('model')
subdir('backends')
subdir('data')
subdir('po')
subdir('app/cli')

# Both programs are declared here so that they land at the top of the build folder.
fwprof = executable('fwprof', cli_sources, dependencies: backends_dep, install: true)

if get_option('gui')
  subdir('widgets')
  subdir('app/gui')
  fwprof_gui = executable('fwprof-gui', gui_sources, gui_resources,
    dependencies: [backends_dep, widgets_dep],
    install: true,
  )
endif

if get_option('tests')
  subdir('tests')
endif
