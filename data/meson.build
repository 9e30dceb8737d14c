subdir('demo')
