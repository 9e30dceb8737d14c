install_data('60-fwprof.rules', install_dir: 'lib/udev/rules.d')
