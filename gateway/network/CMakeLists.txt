psgate_library(psgate_network
  SOURCES
    initiator.cpp
    mca.cpp
    message_channels.cpp
    outbound_batch.cpp
    pieces.cpp
    receiver.cpp
    recording.cpp
    repair.cpp
    sender.cpp
    status.cpp
    sync_records.cpp
    terms.cpp
    undeliverable.cpp
  USES psgate_error psgate_ccsid psgate_scheduler psgate_codec psgate_broker psgate_events psgate_runtime psgate_messages psgate_security psgate_channel)
