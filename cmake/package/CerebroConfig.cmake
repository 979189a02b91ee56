# What find_package(Cerebro) reads. The prefix may be moved.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Cerebro_FOUND FALSE)
  set(Cerebro_NOT_FOUND_MESSAGE "Cerebro needs CMake 3.20 or later.")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/CerebroTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CerebroFunctions.cmake")

if(NOT TARGET Cerebro::engine)
  # Where /lib is a link to /usr/lib, the headers are only under /usr.
  file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" _cerebro_prefix)
  get_filename_component(_cerebro_prefix "${_cerebro_prefix}/../../.." ABSOLUTE)
  _cerebro_import_targets("${_cerebro_prefix}/lib" "${_cerebro_prefix}/include")
  _cerebro_import_tool(ci "${_cerebro_prefix}/bin")
  if(EXISTS "${_cerebro_prefix}/bin/cerebro-analyze")
    _cerebro_import_tool(analyze "${_cerebro_prefix}/bin")
  endif()
  unset(_cerebro_prefix)
endif()
if(FUZZTEST_API)
  _cerebro_add_fuzztest_targets()
endif()
