# Builds libcerebro_engine.a and the target Cerebro::engine. docs/architecture.md
# explains why it is not a plain static library.

set(CEREBRO_ENGINE_ARCHIVE ${PROJECT_BINARY_DIR}/libcerebro_engine.a)

get_target_property(absl_library absl::base LOCATION)
get_filename_component(absl_directory ${absl_library} DIRECTORY)
file(GLOB absl_archives ${absl_directory}/libabsl_*.a)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
                OUTPUT_VARIABLE cxx_archive OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(CEREBRO_GNU_LD NAMES ld.bfd ld)
find_program(CEREBRO_GNU_OBJCOPY objcopy)
if(NOT absl_archives OR NOT EXISTS "${cxx_archive}" OR NOT CEREBRO_GNU_LD
   OR NOT CEREBRO_GNU_OBJCOPY)
  message(FATAL_ERROR
    "Cerebro needs GNU binutils, and Abseil and libstdc++ as static libraries. "
    "On Debian or Ubuntu run:\n  apt-get install binutils libabsl-dev g++")
endif()

get_property(parts GLOBAL PROPERTY CEREBRO_PARTS)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE part_files)
set(libraries ${absl_archives} ${CEREBRO_LIBMD} ${cxx_archive})
set(members $<TARGET_OBJECTS:cerebro_main> $<TARGET_OBJECTS:cerebro_libc_wrappers>)
set(script ${PROJECT_SOURCE_DIR}/cmake/SealArchive.cmake)
set(exports ${PROJECT_SOURCE_DIR}/cmake/engine_exports.txt)

add_custom_command(
  OUTPUT ${CEREBRO_ENGINE_ARCHIVE}
  COMMAND ${CMAKE_COMMAND}
    -DLD=${CEREBRO_GNU_LD} -DOBJCOPY=${CEREBRO_GNU_OBJCOPY} -DNM=${CMAKE_NM}
    -DAR=${CMAKE_AR} -DEXPORTS=${exports} -DOUTPUT=${CEREBRO_ENGINE_ARCHIVE}
    "-DOWN=$<TARGET_OBJECTS:cerebro_private_runtime>;${part_files}"
    "-DLIBRARIES=${libraries}" "-DMEMBERS=${members}" -P ${script}
  DEPENDS ${parts} cerebro_main cerebro_libc_wrappers cerebro_private_runtime
          ${members} $<TARGET_OBJECTS:cerebro_private_runtime> ${script} ${exports}
  COMMENT "Sealing libcerebro_engine.a"
  VERBATIM)
add_custom_target(cerebro_engine_archive ALL DEPENDS ${CEREBRO_ENGINE_ARCHIVE})

add_library(Cerebro::engine STATIC IMPORTED GLOBAL)
set_target_properties(Cerebro::engine PROPERTIES
  IMPORTED_LOCATION ${CEREBRO_ENGINE_ARCHIVE}
  INTERFACE_LINK_LIBRARIES "m;pthread;${CMAKE_DL_LIBS}")
add_dependencies(Cerebro::engine cerebro_engine_archive)

if(CEREBRO_IS_TOP_LEVEL)
  install(FILES ${CEREBRO_ENGINE_ARCHIVE} DESTINATION lib)
endif()
