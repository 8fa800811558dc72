target_sources(psgate_codec PRIVATE
  binary.cpp
  dmpmqmsg.cpp
  draft.cpp
  dump.cpp
  input.cpp
  listing.cpp
  listing_header.cpp
  md_fields.cpp
  row.cpp
  row_joiner.cpp
  scan.cpp)
