foreach name : ['link.tcl', 'start.tcl']
  import('fs').copyfile(name, install: true, install_dir: pkgdatadir / 'openocd')
endforeach
