psgate_test(tools_tests
  SOURCES command_line_test.cpp rules_table_test.cpp
  LIBRARIES psgate_tools)
