# Finds the libraries that Cerebro uses, as static archives, since they go into
# its own. One that the system lacks is fetched.

include(${CMAKE_CURRENT_LIST_DIR}/PinnedLibraries.cmake)

set(CEREBRO_FETCH "" CACHE STRING
    "Libraries to fetch though the system has them: a list of names, or all")

# cerebro_require(name HEADER path [MATCHING regex] [ARCHIVES stem...])
#
# Sets CEREBRO_LIB<STEM> for each lib<stem>.a, and adds to
# CEREBRO_LIBRARY_HEADERS. A line of the header must match the regex.
function(cerebro_require name)
  cmake_parse_arguments(NEEDS "" "HEADER;MATCHING" "ARCHIVES" ${ARGN})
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
  else()
    list(APPEND CEREBRO_LIBRARY_HEADERS ${headers})
  endif()
  list(REMOVE_DUPLICATES CEREBRO_LIBRARY_HEADERS)
  set(CEREBRO_LIBRARY_HEADERS ${CEREBRO_LIBRARY_HEADERS} PARENT_SCOPE)
  foreach(stem ${NEEDS_ARCHIVES})
    string(TOUPPER ${stem} upper)
    set(CEREBRO_LIB${upper} ${archive_${stem}} PARENT_SCOPE)
  endforeach()
endfunction()

cerebro_require(abseil HEADER absl/base/config.h ARCHIVES absl_base
                MATCHING "define ABSL_LTS_RELEASE_VERSION 202[2-4]")
cerebro_require(capstone HEADER capstone/capstone.h ARCHIVES capstone
                MATCHING "define CS_API_MAJOR [45]")
cerebro_require(zlib HEADER zlib.h ARCHIVES z)
cerebro_require(elfutils HEADER elfutils/libdw.h ARCHIVES dw elf)
cerebro_require(libiberty HEADER libiberty/demangle.h ARCHIVES iberty)
cerebro_require(libmd HEADER sha1.h ARCHIVES md)
cerebro_require(nlohmann-json HEADER nlohmann/json.hpp)
cerebro_require(utfcpp HEADER utf8cpp/utf8/unchecked.h)

# Abseil is dozens of archives that need one another. A linker script stands
# for them all.
cmake_path(GET CEREBRO_LIBABSL_BASE PARENT_PATH folder)
file(GLOB archives ${folder}/libabsl_*.a)
list(JOIN archives "\"\n  \"" archives)
set(CEREBRO_ABSEIL ${PROJECT_BINARY_DIR}/abseil.ld)
file(CONFIGURE OUTPUT ${CEREBRO_ABSEIL} CONTENT "GROUP(\n  \"@archives@\")\n" @ONLY)

# A newer libelf can read sections that zstd has compressed.
execute_process(COMMAND ${CMAKE_NM} --undefined-only ${CEREBRO_LIBELF}
                OUTPUT_VARIABLE imports ERROR_QUIET)
if(imports MATCHES "ZSTD_")
  find_library(CEREBRO_LIBZSTD libzstd.a)
  if(CEREBRO_LIBZSTD)
    list(APPEND CEREBRO_LIBELF ${CEREBRO_LIBZSTD})
  else()
    list(APPEND CEREBRO_FETCH elfutils)
    cerebro_require(elfutils HEADER elfutils/libdw.h ARCHIVES dw elf)
  endif()
endif()
