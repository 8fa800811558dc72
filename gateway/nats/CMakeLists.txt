psgate_library(psgate_nats
  SOURCES
    backbone.cpp
    bus.cpp
    connection.cpp
    directory.cpp
    exporter.cpp
    follower.cpp
    importer.cpp
    interest.cpp
    login.cpp
    plain.cpp
    protocol.cpp
    reader.cpp
    services.cpp
    streams.cpp
    subjects.cpp
    topology.cpp
    wire.cpp
  USES psgate_error psgate_scheduler psgate_ccsid psgate_codec psgate_broker psgate_runtime psgate_messages psgate_mediation
  PRIVATE Boost::json OpenSSL::SSL PkgConfig::sodium)
