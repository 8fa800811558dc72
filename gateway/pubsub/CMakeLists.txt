psgate_library(psgate_pubsub
  SOURCES
    command_readers.cpp
    commands.cpp
    deregister.cpp
    processing.cpp
    register.cpp
    registrations.cpp
    request.cpp
  USES psgate_error psgate_codec psgate_broker psgate_runtime psgate_messages)
