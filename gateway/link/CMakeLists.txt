psgate_library(psgate_link
  SOURCES
    batches.cpp
    links.cpp
    remote_topics.cpp
    shared_topics.cpp
    staging.cpp
    worker.cpp
  USES psgate_error psgate_ccsid psgate_codec psgate_broker psgate_events psgate_runtime psgate_client psgate_messages)
