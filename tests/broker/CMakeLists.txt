psgate_test(broker_tests
  SOURCES
    bodies_test.cpp
    branches_test.cpp
    compactness_test.cpp
    consumer_test.cpp
    damage_test.cpp
    durability_test.cpp
    fakes.cpp
    getting_test.cpp
    matching_test.cpp
    model.cpp
    model_test.cpp
    pubsub_test.cpp
    putting_test.cpp
    regulars_test.cpp
    retained_test.cpp
    rig.cpp
    sqlite_test.cpp
    store_contract_test.cpp
    triggers_test.cpp
    turns_test.cpp
  LIBRARIES psgate_broker psgate_processes psgate_store PkgConfig::pq SQLite::SQLite3)
target_compile_definitions(broker_tests PRIVATE PSGATE_INSIDE_BROKER)
