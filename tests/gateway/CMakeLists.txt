psgate_test(gateway_tests
  SOURCES
    ../broker/fakes.cpp
    ../codec/wire.cpp
    admin_test.cpp
    aliases_test.cpp
    assessment_test.cpp
    authority_test.cpp
    bounds_test.cpp
    buffers_test.cpp
    channel_rules_test.cpp
    channel_test.cpp
    compression_test.cpp
    correl_id_test.cpp
    deck_test.cpp
    delay_test.cpp
    delivery_test.cpp
    distribution_list_test.cpp
    events_test.cpp
    failure_test.cpp
    filter_language_test.cpp
    filter_test.cpp
    limits_test.cpp
    mediation_test.cpp
    metatopic_test.cpp
    monitoring_test.cpp
    mqi_test.cpp
    mqsc_test.cpp
    publisher_test.cpp
    read_ahead_test.cpp
    reconnection_test.cpp
    rig.cpp
    security_test.cpp
    segmentation_test.cpp
    sharing_test.cpp
    subscription_test.cpp
    survey_test.cpp
    unsupported_test.cpp
    v7_test.cpp
    xa_test.cpp
  LIBRARIES psgate_server psgate_survey psgate_assessment)

# With the gateway's own definitions, the header must not compile.
add_test(NAME gateway_has_no_raw_unit_of_work
  COMMAND ${CMAKE_CXX_COMPILER} -E -o /dev/null -I${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/broker/unit_of_work.hpp
    "-D$<JOIN:$<TARGET_PROPERTY:psgate_server,COMPILE_DEFINITIONS>;GATEWAY,;-D>"
  COMMAND_EXPAND_LISTS)
set_tests_properties(gateway_has_no_raw_unit_of_work PROPERTIES PASS_REGULAR_EXPRESSION "Transaction")
