# Queue sharing groups, as processes on a PostgreSQL of their own.
add_executable(group_chaos chaos.cpp)
psgate_target(group_chaos)
target_link_libraries(group_chaos PRIVATE psgate_processes Threads::Threads)
add_dependencies(group_chaos psgate)

# A build without tests has the program above for scripts/group-chaos.
if(NOT PSGATE_TESTS)
  return()
endif()

add_test(NAME group_chaos COMMAND group_chaos $<TARGET_FILE:psgate> 1000 5 1)

psgate_test(group_tests SOURCES group_test.cpp LIBRARIES psgate_processes)
set_source_files_properties(group_test.cpp PROPERTIES COMPILE_DEFINITIONS PSGATE_BINARY="$<TARGET_FILE:psgate>")
add_dependencies(group_tests psgate)
