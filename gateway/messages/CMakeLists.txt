psgate_library(psgate_messages
  SOURCES
    descriptor.cpp
    fields/body.cpp
    fields/json.cpp
    fields/parts.cpp
    fields/xml.cpp
    mq_formats.cpp
    pcf_values.cpp
    properties.cpp
    readable_message.cpp
    recent_renderings.cpp
    rendering.cpp
    validation.cpp
  USES psgate_error psgate_ccsid psgate_codec psgate_broker
  PRIVATE Boost::json pugixml::pugixml)
psgate_optimise_fully(psgate_messages)
