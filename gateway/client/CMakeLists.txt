psgate_library(psgate_client
  SOURCES
    admin_client.cpp
    client_channel.cpp
    connection.cpp
    dial.cpp
    pcf_client.cpp
    pubsub_client.cpp
    tcp.cpp
    tls_transport.cpp
  USES psgate_error psgate_ccsid psgate_codec psgate_runtime
  PRIVATE Boost::headers)
