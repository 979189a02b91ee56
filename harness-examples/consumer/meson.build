# The same project for Meson, with Clang.
project('url', 'cpp', default_options: ['cpp_std=c++17', 'optimization=1'])
add_project_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')

url = declare_dependency(include_directories: 'url',
                         link_with: static_library('url', 'url/url.cc'))
executable('url_fuzzer', 'url_fuzzer.cc', dependencies: [url, dependency('cerebro')])
test('url_test', executable('url_test', 'url_test.cc',
     dependencies: [url, dependency('cerebro-fuzz-test'), dependency('gtest_main')]))
