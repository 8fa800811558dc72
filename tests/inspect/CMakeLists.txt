psgate_test(inspect_tests
  SOURCES ../codec/wire.cpp diagnosis_test.cpp inspection_test.cpp samples_test.cpp
  LIBRARIES psgate_inspect)
