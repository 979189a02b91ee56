cerebro_add_test(e2e_test
  SOURCES differential_test.cc fixture.cc flags_test.cc interface_test.cc
          link_test.cc modes_test.cc rules_test.cc
  LIBS cerebro_test_support)
