psgate_test(peers_tests
  SOURCES
    bad_peers_test.cpp
    client.cpp
    limits_test.cpp
    quiesce_test.cpp
    rig.cpp
    sandbox.cpp
    socket.cpp
  LIBRARIES psgate_processes Threads::Threads)
set_source_files_properties(rig.cpp PROPERTIES COMPILE_DEFINITIONS PSGATE_BINARY="$<TARGET_FILE:psgate>")
add_dependencies(peers_tests psgate)
