# Builds libcerebro_engine.a and libcerebro_fuzz_test.a, and their targets.
# docs/architecture.md explains why they are not plain static libraries.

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

# Makes libcerebro_<name>.a of the parts in the global property `part_list`,
# with the object libraries in ARGN as members of their own.
function(cerebro_seal name part_list)
  get_property(parts GLOBAL PROPERTY ${part_list})
  list(TRANSFORM parts REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE own)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE members)
  set(runtime $<TARGET_OBJECTS:cerebro_private_runtime>)
  set(libraries ${absl_archives} ${CEREBRO_LIBMD} ${CEREBRO_LIBZ}
                ${CEREBRO_LIBCAPSTONE} ${CEREBRO_LIBDW} ${CEREBRO_LIBELF}
                ${CEREBRO_LIBIBERTY} ${cxx_archive})
  set(script ${PROJECT_SOURCE_DIR}/cmake/SealArchive.cmake)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/engine_exports.txt)
  set(archive ${PROJECT_BINARY_DIR}/libcerebro_${name}.a)
  add_custom_command(
    OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND}
      -DLD=${CEREBRO_GNU_LD} -DOBJCOPY=${CEREBRO_GNU_OBJCOPY} -DNM=${CMAKE_NM}
      -DAR=${CMAKE_AR} -DEXPORTS=${exports} -DOUTPUT=${archive}
      "-DOWN=${runtime};${own}" "-DLIBRARIES=${libraries}"
      "-DMEMBERS=${members}" -P ${script}
    DEPENDS ${parts} ${ARGN} cerebro_private_runtime ${members} ${runtime}
            ${script} ${exports}
    COMMENT "Sealing libcerebro_${name}.a"
    VERBATIM)
  add_custom_target(cerebro_${name}_archive ALL DEPENDS ${archive})
  install(FILES ${archive} DESTINATION lib)
endfunction()

cerebro_seal(engine CEREBRO_PARTS cerebro_main cerebro_libc_wrappers)
# It has no main(), so GoogleTest's is linked whichever archive comes first.
cerebro_seal(fuzz_test CEREBRO_FUZZ_TEST_PARTS cerebro_libc_wrappers)

include(${CMAKE_CURRENT_LIST_DIR}/package/CerebroTargets.cmake)
_cerebro_import_targets(${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/engine/gtest/include)
add_dependencies(Cerebro::engine cerebro_engine_archive)
add_dependencies(Cerebro::fuzz_test cerebro_fuzz_test_archive)
