psgate_library(psgate_tools
  SOURCES
    command_line.cpp
    dead_letter_handler.cpp
    programs.cpp
    rules.cpp
    rules_table.cpp
    tool.cpp
    trigger_monitor.cpp
  USES psgate_error psgate_codec psgate_inspect psgate_client
  PRIVATE Boost::headers)
psgate_optimise_lightly(psgate_tools)
