subdir('firmware')
