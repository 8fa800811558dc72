psgate_library(psgate_survey
  SOURCES
    inquiries.cpp
    survey.cpp
  USES psgate_error psgate_codec psgate_broker psgate_client psgate_admin)
psgate_optimise_lightly(psgate_survey)
