# The imported targets, for wherever the archives and headers are.

include_guard(GLOBAL)

function(_cerebro_import_targets library_directory include_directory)
  foreach(name engine fuzz_test)
    add_library(Cerebro::${name} STATIC IMPORTED GLOBAL)
    set_target_properties(Cerebro::${name} PROPERTIES
      IMPORTED_LOCATION "${library_directory}/libcerebro_${name}.a"
      INTERFACE_INCLUDE_DIRECTORIES "${include_directory}"
      INTERFACE_LINK_LIBRARIES "m;pthread;dl")
  endforeach()
  set_target_properties(Cerebro::fuzz_test PROPERTIES INTERFACE_COMPILE_FEATURES cxx_std_17)
  add_library(Cerebro::fuzztest_api INTERFACE IMPORTED GLOBAL)
  set_target_properties(Cerebro::fuzztest_api PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${include_directory}/cerebro/fuzztest-api"
    INTERFACE_LINK_LIBRARIES Cerebro::fuzz_test)
endfunction()

function(_cerebro_import_tool name directory)
  add_executable(Cerebro::${name} IMPORTED GLOBAL)
  set_target_properties(Cerebro::${name} PROPERTIES
    IMPORTED_LOCATION "${directory}/cerebro-${name}")
endfunction()
