# libFuzzer steers by the coverage of the code under test, so the libraries need its instrumentation too.
foreach(library psgate_ccsid psgate_codec)
  target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

add_library(psgate_fuzz_checks OBJECT checks.cpp)
psgate_target(psgate_fuzz_checks)
target_link_libraries(psgate_fuzz_checks PUBLIC psgate_codec)

foreach(dialect rfh1 rfh2 pcf)
  set(fuzzer ${dialect}_fuzzer)
  add_executable(${fuzzer} ${fuzzer}.cpp)
  psgate_target(${fuzzer})
  target_link_libraries(${fuzzer} PRIVATE psgate_fuzz_checks)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  add_test(NAME ${fuzzer}_corpus
           COMMAND ${fuzzer} -runs=0 -dict=fuzz/${dialect}.dict testdata/fuzz/${dialect}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
