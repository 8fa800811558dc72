psgate_library(psgate_runtime
  SOURCES
    endpoint.cpp
    event_loop.cpp
    line_writer.cpp
    log.cpp
    tls.cpp
  USES psgate_error psgate_scheduler psgate_codec
  PRIVATE Boost::headers Boost::json OpenSSL::SSL spdlog::spdlog Threads::Threads)
