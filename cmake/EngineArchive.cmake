# Builds libcerebro_engine.a and libcerebro_fuzz_test.a, and their targets.
# docs/architecture.md explains why they are not plain static libraries.

set(CEREBRO_ENGINE_ARCHIVE ${PROJECT_BINARY_DIR}/libcerebro_engine.a)

# Sets `result` to the file or program that the compiler would use.
function(cerebro_ask_compiler result question)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${question}
                  OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

cerebro_ask_compiler(cxx_archive -print-file-name=libstdc++.a)
cerebro_ask_compiler(gcc_archive -print-libgcc-file-name)
foreach(tool ld.bfd objcopy objdump readelf)
  cerebro_ask_compiler(name -print-prog-name=${tool})
  find_program(CEREBRO_GNU_${tool} ${name})
  if(NOT CEREBRO_GNU_${tool} OR NOT EXISTS "${cxx_archive}")
    message(FATAL_ERROR
      "Cerebro needs GNU binutils, and libstdc++ as a static library. On Debian "
      "or Ubuntu run:\n  apt-get install binutils g++\nOn Fedora and its kin:\n"
      "  dnf install binutils gcc-c++ libstdc++-static")
  endif()
endforeach()

# Makes libcerebro_<name>.a of `parts`, with the object libraries in ARGN as
# members of their own.
function(cerebro_seal name parts)
  list(TRANSFORM parts REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE own)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE members)
  set(runtime $<TARGET_OBJECTS:cerebro_private_runtime>)
  set(libraries ${CEREBRO_ABSEIL} ${CEREBRO_LIBMD} ${CEREBRO_LIBZ}
                ${CEREBRO_LIBCAPSTONE} ${cxx_archive} ${gcc_archive})
  set(script ${PROJECT_SOURCE_DIR}/cmake/SealArchive.cmake)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/engine_exports.txt)
  set(archive ${PROJECT_BINARY_DIR}/libcerebro_${name}.a)
  add_custom_command(
    OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND}
      -DLD=${CEREBRO_GNU_ld.bfd} -DOBJCOPY=${CEREBRO_GNU_objcopy}
      -DOBJDUMP=${CEREBRO_GNU_objdump} -DREADELF=${CEREBRO_GNU_readelf}
      -DNM=${CMAKE_NM} -DAR=${CMAKE_AR} -DEXPORTS=${exports} -DOUTPUT=${archive}
      "-DOWN=${runtime};${own}" "-DLIBRARIES=${libraries}"
      "-DMEMBERS=${members}" -P ${script}
    DEPENDS ${parts} ${ARGN} cerebro_private_runtime ${members} ${runtime}
            ${script} ${exports}
    COMMENT "Sealing libcerebro_${name}.a"
    VERBATIM)
  add_custom_target(cerebro_${name}_archive ALL DEPENDS ${archive})
endfunction()

get_property(engine_parts GLOBAL PROPERTY CEREBRO_PARTS)
get_property(fuzz_test_parts GLOBAL PROPERTY CEREBRO_FUZZ_TEST_PARTS)
cerebro_seal(engine "${engine_parts}" cerebro_main cerebro_libc_wrappers)
# It has no main(), so GoogleTest's is linked whichever archive comes first.
cerebro_seal(fuzz_test "${fuzz_test_parts}" cerebro_libc_wrappers)
install(FILES ${CEREBRO_ENGINE_ARCHIVE} ${PROJECT_BINARY_DIR}/libcerebro_fuzz_test.a
        DESTINATION lib)

# The engine that a program loads under cerebro-run.
if(NOT CEREBRO_SANITIZE)
  cerebro_seal(run "${engine_parts};cerebro_program" cerebro_libc_wrappers)
  set(library ${PROJECT_BINARY_DIR}/libcerebro_run.so)
  set(layout ${PROJECT_SOURCE_DIR}/engine/program/library.ld)
  add_custom_command(
    OUTPUT ${library}
    COMMAND ${CMAKE_C_COMPILER} -shared -fuse-ld=bfd -o ${library} -T ${layout}
      -Wl,-z,now,-z,noexecstack,--whole-archive ${PROJECT_BINARY_DIR}/libcerebro_run.a
      -Wl,--no-whole-archive -lpthread -ldl
    DEPENDS cerebro_run_archive ${PROJECT_BINARY_DIR}/libcerebro_run.a ${layout}
    COMMENT "Linking libcerebro_run.so"
    VERBATIM)
  add_custom_target(cerebro_run_library ALL DEPENDS ${library})
  install(FILES ${library} DESTINATION lib)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/package/CerebroTargets.cmake)
_cerebro_import_targets(${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/engine/gtest/include)
add_dependencies(Cerebro::engine cerebro_engine_archive)
add_dependencies(Cerebro::fuzz_test cerebro_fuzz_test_archive)
