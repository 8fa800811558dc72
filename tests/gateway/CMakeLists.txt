psgate_test(gateway_tests
  SOURCES
    ../broker/fakes.cpp
    ../codec/wire.cpp
    admin_test.cpp
    authority_test.cpp
    channel_test.cpp
    deck_test.cpp
    delivery_test.cpp
    failure_test.cpp
    limits_test.cpp
    mqi_test.cpp
    mqsc_test.cpp
    rig.cpp
    security_test.cpp
    subscription_test.cpp
  LIBRARIES psgate_gateway)
