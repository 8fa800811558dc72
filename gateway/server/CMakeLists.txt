psgate_library(psgate_server
  SOURCES
    queue_manager.cpp
    server.cpp
    store_check.cpp
  USES psgate_error psgate_store psgate_broker psgate_events psgate_runtime psgate_messages psgate_pubsub psgate_delay psgate_channel psgate_network psgate_mqi psgate_monitoring psgate_link psgate_mediation psgate_nats psgate_admin psgate_http)
