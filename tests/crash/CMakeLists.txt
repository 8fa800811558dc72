add_library(psgate_crash STATIC checker.cpp undo_log.cpp)
psgate_target(psgate_crash)
target_link_libraries(psgate_crash PUBLIC fmt::fmt)

add_executable(faulty_gateway faulty_gateway.cpp faulty_vfs.cpp)
psgate_target(faulty_gateway)
target_link_libraries(faulty_gateway PRIVATE psgate_crash psgate_server SQLite::SQLite3)
target_link_options(faulty_gateway PRIVATE LINKER:--wrap=fsync)

add_executable(crash_driver
  client.cpp
  coordinator.cpp
  crowd.cpp
  driver.cpp
  history.cpp
  messages.cpp
  trial.cpp
  workload.cpp)
psgate_target(crash_driver)
target_link_libraries(crash_driver PRIVATE psgate_processes psgate_crash Threads::Threads)
add_dependencies(crash_driver faulty_gateway psgate)

# A build without tests has the programs above for scripts/crash-test.
if(NOT PSGATE_TESTS)
  return()
endif()

psgate_test(crash_tool_tests SOURCES checker_test.cpp undo_log_test.cpp LIBRARIES psgate_crash)

function(crash_test mode crashes)
  set(seed 1)
  string(REPLACE - _ name crash_${mode})
  add_test(NAME ${name} COMMAND crash_driver $<TARGET_FILE:psgate> $<TARGET_FILE:faulty_gateway>
                                ${CMAKE_CURRENT_BINARY_DIR}/${mode} ${mode} ${crashes} ${seed})
endfunction()

crash_test(kill 25)
crash_test(postgres 12)
crash_test(power-loss 12)
crash_test(failing-disk 8)
crash_test(hasty 8)
set_tests_properties(crash_hasty PROPERTIES PASS_REGULAR_EXPRESSION "lost: the put of [^\n]* was acknowledged")
crash_test(forgetful 20)
set_tests_properties(crash_forgetful PROPERTIES PASS_REGULAR_EXPRESSION "a prepared branch was forgotten")
