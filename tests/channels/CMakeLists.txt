# Message channels: between gateways in one process, against a scripted peer, and between processes.
psgate_test(channel_tests
  SOURCES
    ../broker/fakes.cpp
    ../network/node.cpp
    delivery_test.cpp
    doubt_test.cpp
    foreign_test.cpp
    lifecycle_test.cpp
    processes_test.cpp
    world.cpp
  LIBRARIES psgate_server psgate_processes)
target_compile_definitions(channel_tests PRIVATE PSGATE_BINARY="$<TARGET_FILE:psgate>")
add_dependencies(channel_tests psgate)
