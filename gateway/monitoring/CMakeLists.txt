psgate_library(psgate_monitoring
  SOURCES
    host.cpp
    queue_round.cpp
    records.cpp
    resource_table.cpp
    resource_topics.cpp
    statistics_records.cpp
    statistics_writer.cpp
  USES psgate_error psgate_scheduler psgate_codec psgate_broker psgate_messages psgate_network psgate_mqi)
psgate_optimise_lightly(psgate_monitoring)
