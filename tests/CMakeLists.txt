find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# GoogleTest's and the standard library's headers, compiled once for all tests.
add_library(psgate_test_headers OBJECT support/precompiled.cpp)
target_precompile_headers(psgate_test_headers PRIVATE support/precompiled.hpp)
target_link_libraries(psgate_test_headers PUBLIC GTest::gmock fmt::fmt)

# psgate_test(<name> SOURCES ... LIBRARIES ...): one executable, which ctest runs whole.
function(psgate_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main fmt::fmt rapidcheck)
  target_precompile_headers(${name} REUSE_FROM psgate_test_headers)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

foreach(layer ccsid codec inspect broker gateway tools peers network channels)
  add_subdirectory(${layer})
endforeach()
add_subdirectory(crash)
add_subdirectory(group)
foreach(test admin_test cases_test channels_test cli_test config_test daily_tools_test damage_test full_disk_test migrate_test readme_test rename_test service_test store_test)
  add_test(NAME ${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/${test}.sh $<TARGET_FILE:psgate>)
endforeach()
add_test(NAME includes_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/includes_test.sh ${layers_file})
set_tests_properties(full_disk_test PROPERTIES SKIP_RETURN_CODE 77)
