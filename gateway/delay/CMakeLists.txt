psgate_library(psgate_delay
  SOURCES delayed_delivery.cpp
  USES psgate_error psgate_scheduler psgate_codec psgate_broker psgate_messages)
