psgate_library(psgate_inspect
  SOURCES
    body_part.cpp
    composer.cpp
    guessing.cpp
    header_part.cpp
    inspection.cpp
    json_writer.cpp
    listed_properties.cpp
    mislabel.cpp
    names.cpp
    outline.cpp
    part_composer.cpp
    places.cpp
    rewrite.cpp
    summary.cpp
    text_view.cpp
    values.cpp
  USES psgate_error psgate_ccsid psgate_codec
  PRIVATE Boost::json)
