foreach file : [
  'mps2.target',
  'nrf5.inc',
  'nrf51.target',
  'nrf52.target',
  'stm32f4.target',
  'virt.target',
]
  configure_file(
    input: file,
    output: file,
    copy: true,
    install_dir: pkgdatadir / 'targets',
  )
endforeach
