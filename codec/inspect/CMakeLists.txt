add_library(psgate_inspect
  body_part.cpp
  composer.cpp
  guessing.cpp
  header_part.cpp
  inspection.cpp
  json_writer.cpp
  names.cpp
  part_composer.cpp
  rewrite.cpp
  summary.cpp
  text_view.cpp)
psgate_target(psgate_inspect)
target_link_libraries(psgate_inspect PUBLIC psgate_codec PRIVATE Boost::json)
