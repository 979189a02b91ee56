cerebro_add_test(profile_test
  SOURCES profile_match_test.cc profile_test.cc LIBS cerebro_model)
