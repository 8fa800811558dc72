psgate_test(ccsid_tests
  SOURCES cut_test.cpp pages_test.cpp settings_test.cpp tables_test.cpp
  LIBRARIES psgate_ccsid)
