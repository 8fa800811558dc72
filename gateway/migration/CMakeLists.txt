psgate_library(psgate_migration
  SOURCES
    broker_client.cpp
    comparison.cpp
    definition.cpp
    export.cpp
    feed.cpp
    folder.cpp
    journal.cpp
    live.cpp
    loader.cpp
    messages.cpp
    migration.cpp
    objects.cpp
    registrations.cpp
    retained.cpp
    selection.cpp
    subscriptions.cpp
  USES psgate_error psgate_ccsid psgate_codec psgate_store psgate_broker psgate_client psgate_messages psgate_admin psgate_survey
  PRIVATE Boost::headers PkgConfig::sodium)
psgate_optimise_lightly(psgate_migration)
