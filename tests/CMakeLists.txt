add_subdirectory(support)
if(CEREBRO_SANITIZE)
  add_subdirectory(sanitized)
  return()
endif()

add_subdirectory(analyzer/binary)
add_subdirectory(analyzer/model)
add_subdirectory(engine)
add_subdirectory(engine/gtest)
add_subdirectory(processor)
# The rest runs programs that an emulator cannot.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_subdirectory(analyzer/source)
add_subdirectory(e2e)
add_subdirectory(fuzz)
add_subdirectory(cmake)
add_subdirectory(tools/compiler)
add_subdirectory(tools/ci)
add_subdirectory(recipes)
add_subdirectory(reporter)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME BenchmarkTools
  COMMAND ${Python3_EXECUTABLE} -B -m unittest discover -s tests/bench
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(BenchmarkTools PROPERTIES ENVIRONMENT PYTHONPATH=bench)
