# Finds the libraries that Cerebro uses, as static archives, since they go into
# its own. One that the system lacks is fetched.

include(${CMAKE_CURRENT_LIST_DIR}/PinnedLibraries.cmake)

set(CEREBRO_FETCH "" CACHE STRING
    "Libraries to fetch though the system has them: a list of names, or all")

function(cerebro_read_version result prefix file)
  set(${result} "(the system's)" PARENT_SCOPE)
  foreach(folder lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib share)
    if(file AND EXISTS ${prefix}/${folder}/${file})
      file(READ ${prefix}/${folder}/${file} text)
      string(REGEX MATCH "(\nVersion: *|PACKAGE_VERSION \")([0-9.]+)" _ "${text}")
      set(${result} ${CMAKE_MATCH_2} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# cerebro_require(name HEADER path [MATCHING regex] [ARCHIVES stem...]
#                 [VERSION_FILE path])
#
# Sets CEREBRO_LIB<STEM> for each lib<stem>.a, and adds to
# CEREBRO_LIBRARY_HEADERS. A line of the header must match the regex. A library
# that is shipped has a version file, of pkg-config or CMake, and is added to
# CEREBRO_SHIPPED.
function(cerebro_require name)
  cmake_parse_arguments(NEEDS "" "HEADER;MATCHING;VERSION_FILE" "ARCHIVES" ${ARGN})
  set(pinned ${PROJECT_BINARY_DIR}/pinned/${name})
  find_path(CEREBRO_HEADERS_OF_${name} ${NEEDS_HEADER})
  set(headers ${CEREBRO_HEADERS_OF_${name}})
  set(is_usable "${headers}")
  if(headers AND NEEDS_MATCHING)
    file(STRINGS ${headers}/${NEEDS_HEADER} is_usable REGEX "${NEEDS_MATCHING}")
  endif()
  foreach(stem ${NEEDS_ARCHIVES})
    find_library(CEREBRO_SYSTEM_LIB${stem} lib${stem}.a)
    set(archive_${stem} ${CEREBRO_SYSTEM_LIB${stem}})
    if(NOT archive_${stem})
      set(is_usable "")
    endif()
  endforeach()
  if(NOT is_usable OR name IN_LIST CEREBRO_FETCH OR CEREBRO_FETCH STREQUAL "all")
    cerebro_fetch(${name} ${pinned})
    set(headers ${pinned}/include)
    foreach(stem ${NEEDS_ARCHIVES})
      set(archive_${stem} ${pinned}/lib/lib${stem}.a)
    endforeach()
    list(PREPEND CEREBRO_LIBRARY_HEADERS ${headers})
    list(GET _cerebro_${name} 1 version)
    string(REGEX REPLACE ".*(_|really)(.+)\\.orig.*" "\\2" version ${version})
  else()
    list(APPEND CEREBRO_LIBRARY_HEADERS ${headers})
    cerebro_read_version(version ${headers}/.. "${NEEDS_VERSION_FILE}")
  endif()
  if(NEEDS_VERSION_FILE)
    set(CEREBRO_SHIPPED ${CEREBRO_SHIPPED} "${name} ${version}" PARENT_SCOPE)
  endif()
  list(REMOVE_DUPLICATES CEREBRO_LIBRARY_HEADERS)
  set(CEREBRO_LIBRARY_HEADERS ${CEREBRO_LIBRARY_HEADERS} PARENT_SCOPE)
  foreach(stem ${NEEDS_ARCHIVES})
    string(TOUPPER ${stem} upper)
    set(CEREBRO_LIB${upper} ${archive_${stem}} PARENT_SCOPE)
  endforeach()
endfunction()

cerebro_require(abseil HEADER absl/base/config.h ARCHIVES absl_base
                MATCHING "define ABSL_LTS_RELEASE_VERSION 202[2-4]"
                VERSION_FILE pkgconfig/absl_base.pc)
cerebro_require(capstone HEADER capstone/capstone.h ARCHIVES capstone
                MATCHING "define CS_API_MAJOR [45]"
                VERSION_FILE pkgconfig/capstone.pc)
cerebro_require(libmd HEADER sha1.h ARCHIVES md VERSION_FILE pkgconfig/libmd.pc)
cerebro_require(nlohmann-json HEADER nlohmann/json.hpp
                VERSION_FILE pkgconfig/nlohmann_json.pc)
cerebro_require(utfcpp HEADER utf8cpp/utf8/unchecked.h
                VERSION_FILE cmake/utf8cpp/utf8cppConfigVersion.cmake)
cerebro_require(zlib HEADER zlib.h ARCHIVES z VERSION_FILE pkgconfig/zlib.pc)
# Only its headers. The system's libdw.so.1 is loaded when it is needed.
cerebro_require(elfutils HEADER elfutils/libdw.h)

# Abseil is dozens of archives that need one another. A linker script stands
# for them all.
cmake_path(GET CEREBRO_LIBABSL_BASE PARENT_PATH folder)
file(GLOB archives ${folder}/libabsl_*.a)
list(JOIN archives "\"\n  \"" archives)
set(CEREBRO_ABSEIL ${PROJECT_BINARY_DIR}/abseil.ld)
file(CONFIGURE OUTPUT ${CEREBRO_ABSEIL} CONTENT "GROUP(\n  \"@archives@\")\n" @ONLY)
