psgate_library(psgate_events
  SOURCES
    audit.cpp
    channel_events.cpp
    event.cpp
    events.cpp
    performance.cpp
    q_mgr_events.cpp
  USES psgate_error psgate_scheduler psgate_codec psgate_broker psgate_messages)
