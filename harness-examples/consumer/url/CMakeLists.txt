add_library(url url.cc)
target_include_directories(url PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(url PUBLIC cxx_std_17)
