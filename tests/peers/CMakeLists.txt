psgate_test(peers_tests
  SOURCES
    bad_peers_test.cpp
    client.cpp
    crowds_test.cpp
    cut_copies_test.cpp
    in_doubt_test.cpp
    limits_test.cpp
    log_test.cpp
    quiesce_test.cpp
    rig.cpp
    sandbox.cpp
    socket.cpp
    surroundings_test.cpp
  LIBRARIES psgate_processes psgate_store PkgConfig::pq SQLite::SQLite3 Threads::Threads)
set_source_files_properties(rig.cpp PROPERTIES COMPILE_DEFINITIONS PSGATE_BINARY="$<TARGET_FILE:psgate>")
set_source_files_properties(cut_copies_test.cpp surroundings_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS PSGATE_MISHAPS="$<TARGET_FILE:mishaps>")
add_dependencies(peers_tests psgate mishaps)
set_tests_properties(peers_tests PROPERTIES COST 1)

# It is loaded into programs that have no sanitizer too.
add_library(mishaps MODULE mishaps.cpp)
psgate_target(mishaps)
target_compile_options(mishaps PRIVATE -fno-sanitize=all)
target_link_options(mishaps PRIVATE -fno-sanitize=all)
