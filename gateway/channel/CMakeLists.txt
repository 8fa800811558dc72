psgate_library(psgate_channel
  SOURCES
    buffers.cpp
    channel.cpp
    dialling.cpp
    handshake.cpp
    listener.cpp
    negotiation.cpp
  USES psgate_error psgate_scheduler psgate_codec psgate_broker psgate_events psgate_runtime psgate_security)
psgate_optimise_fully(psgate_channel)
