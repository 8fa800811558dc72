psgate_test(gateway_tests
  SOURCES
    ../broker/fakes.cpp
    ../codec/wire.cpp
    channel_test.cpp
    delivery_test.cpp
    failure_test.cpp
    limits_test.cpp
    mqi_test.cpp
    mqsc_test.cpp
    rig.cpp
    subscription_test.cpp
  LIBRARIES psgate_gateway)
