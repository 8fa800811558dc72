psgate_library(psgate_assessment
  SOURCES
    assessment.cpp
    estate.cpp
    messages.cpp
    views.cpp
  USES psgate_error psgate_ccsid psgate_codec psgate_inspect psgate_broker psgate_tools psgate_messages psgate_security psgate_admin
  PRIVATE Boost::json pugixml::pugixml)
psgate_optimise_lightly(psgate_assessment)
