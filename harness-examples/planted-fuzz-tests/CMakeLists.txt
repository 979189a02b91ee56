# Each test here has a planted bug, and so is meant to fail.
find_package(Protobuf REQUIRED)
protobuf_generate_cpp(order_source order_header order.proto)
add_library(example_order STATIC ${order_source})
target_include_directories(example_order SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(example_order PUBLIC protobuf::libprotobuf)

cerebro_add_fuzz_test(planted_fuzz_tests
  b_tree_test.cc config_test.cc expression_test.cc json_test.cc lru_test.cc
  order_test.cc
  INSTRUMENT example_order SANITIZERS none NO_TEST)
target_include_directories(planted_fuzz_tests SYSTEM PRIVATE ${CEREBRO_LIBRARY_HEADERS})
target_compile_options(planted_fuzz_tests PRIVATE -O1 -Wall -Wextra)
