# Run by CPack. Makes the tarball a Bazel repository; the .deb, which unpacks
# into /usr, is none.

if(CPACK_GENERATOR STREQUAL "TGZ" AND EXISTS ${CPACK_TEMPORARY_DIRECTORY}/lib)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/BUILD.bazel.in
                 ${CPACK_TEMPORARY_DIRECTORY}/BUILD.bazel COPYONLY)
  file(TOUCH ${CPACK_TEMPORARY_DIRECTORY}/WORKSPACE)
  file(WRITE ${CPACK_TEMPORARY_DIRECTORY}/MODULE.bazel
    "module(name = \"cerebro\", version = \"${CPACK_PACKAGE_VERSION}\")\n")
endif()
