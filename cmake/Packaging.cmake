# The CMake package, the pkg-config files and CPack. No installed file holds
# the prefix, so it can be moved.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/CerebroConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(DIRECTORY cmake/package/ DESTINATION lib/cmake/Cerebro)
install(FILES ${PROJECT_BINARY_DIR}/CerebroConfigVersion.cmake
        DESTINATION lib/cmake/Cerebro)

foreach(name cerebro cerebro-fuzz-test cerebro-fuzztest-api)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION lib/pkgconfig)
endforeach()

install(FILES LICENSE DESTINATION share/doc/cerebro RENAME copyright)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -E -dM -x c++ -include cstddef /dev/null
                OUTPUT_VARIABLE macros)
string(REGEX MATCH "_GLIBCXX_RELEASE ([0-9]+)" _ "${macros}")
list(JOIN CEREBRO_SHIPPED "\n" shipped)
file(CONFIGURE OUTPUT VERSIONS CONTENT "${shipped}\ngcc-runtime ${CMAKE_MATCH_1}\n")
install(DIRECTORY licenses DESTINATION share/doc/cerebro)
install(FILES ${PROJECT_BINARY_DIR}/VERSIONS DESTINATION share/doc/cerebro/licenses)
install(DIRECTORY docs/ DESTINATION share/doc/cerebro)
install(FILES tools/oss-fuzz/use-cerebro.sh DESTINATION share/cerebro)
install(DIRECTORY tools/fuzzbench DESTINATION share/cerebro)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME cerebro)
set(CPACK_PACKAGE_CONTACT "The Cerebro project")
set(CPACK_PACKAGE_FILE_NAME
    cerebro-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It takes the place of libFuzzer, and runs fuzz tests inside GoogleTest.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libdw1)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang, libclang-rt-dev, libgtest-dev, llvm")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/tools/bazel/add-to-tarball.cmake)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
include(CPack)
