psgate_library(psgate_pubsub
  SOURCES
    announcer.cpp
    briefing.cpp
    command_readers.cpp
    commands.cpp
    deleted_streams.cpp
    deregister.cpp
    metatopic.cpp
    processing.cpp
    publishers.cpp
    register.cpp
    registrations.cpp
    request.cpp
  USES psgate_error psgate_codec psgate_broker psgate_events psgate_runtime psgate_messages)
psgate_optimise_fully(psgate_pubsub)
