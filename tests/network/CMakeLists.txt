# Gateways as processes, with NATS and with each other.
psgate_test(network_tests
  SOURCES
    chaos_test.cpp
    cluster_test.cpp
    connection_test.cpp
    jet_stream_test.cpp
    link_test.cpp
    mediation_test.cpp
    nats_server.cpp
    node.cpp
    plain_test.cpp
    raw_nats.cpp
    routing_test.cpp
  LIBRARIES psgate_server psgate_processes PkgConfig::nats PkgConfig::sodium)
set_source_files_properties(node.cpp PROPERTIES COMPILE_DEFINITIONS PSGATE_BINARY="$<TARGET_FILE:psgate>")
add_dependencies(network_tests psgate)
set_tests_properties(network_tests PROPERTIES COST 2) # The longest tests start first.
