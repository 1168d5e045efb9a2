# What is installed beside the program. Its runtime, lessons, course and device figures are inside it.
data = get_option('datadir')
root = meson.project_source_root()

custom_target('man-page', output: 'loopwright.1', command: [program, '--man-page'], capture: true,
  install: true, install_dir: get_option('mandir') / 'man1')

install_data(root / 'ui/manual/loopwright.bash', rename: 'loopwright',
  install_dir: data / 'bash-completion/completions')
# Under /usr, Debian's zsh looks only in a folder of its own.
is_debians = get_option('prefix') == '/usr' and import('fs').exists('/etc/debian_version')
install_data(root / 'ui/manual/loopwright.zsh', rename: '_loopwright',
  install_dir: data / 'zsh' / (is_debians ? 'vendor-completions' : 'site-functions'))

install_data(root / 'README.md', install_dir: data / 'doc/loopwright')
install_subdir(root / 'docs', install_dir: data / 'doc/loopwright')

import('pkgconfig').generate(name: 'loopwright', description: 'The header for loopwright\'s plug-ins',
  install_dir: data / 'pkgconfig')
