psgate_library(psgate_security
  SOURCES
    addresses.cpp
    admission.cpp
    authenticator.cpp
    channel_rules.cpp
    passwords.cpp
    peer_name.cpp
  USES psgate_error psgate_scheduler psgate_codec psgate_broker psgate_events psgate_runtime
  PRIVATE PkgConfig::sodium)
