psgate_library(psgate_mediation
  SOURCES
    editing.cpp
    exchange.cpp
    failures.cpp
    feed.cpp
    mediations.cpp
    passage.cpp
    plan.cpp
    properties.cpp
    runner.cpp
    step.cpp
    view.cpp
  USES psgate_error psgate_scheduler psgate_ccsid psgate_codec psgate_inspect psgate_broker psgate_runtime psgate_messages
  PRIVATE Boost::json)
psgate_optimise_lightly(psgate_mediation)
