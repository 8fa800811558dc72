# The error type, which the broker shares although it reads no message.
psgate_library(psgate_error OWNS error.hpp reason.hpp result.hpp PUBLIC fmt::fmt tl::expected)

psgate_library(psgate_codec
  SOURCES
    chain.cpp
    channel/compression.cpp
    channel/segment.cpp
    channel/sharing.cpp
    channel/var_string.cpp
    convert_message.cpp
    dump/array.cpp
    dump/binary.cpp
    dump/digit_codes.cpp
    dump/digit_string.cpp
    dump/digits.cpp
    dump/dmpmqmsg.cpp
    dump/draft.cpp
    dump/dump.cpp
    dump/input.cpp
    dump/ispf.cpp
    dump/listing.cpp
    dump/listing_header.cpp
    dump/literal.cpp
    dump/md_fields.cpp
    dump/row.cpp
    dump/row_joiner.cpp
    dump/ruler.cpp
    dump/scan.cpp
    dump/signs.cpp
    dump/source_text.cpp
    dump/structure.cpp
    dump/trace.cpp
    dump/web_text.cpp
    dump/wrapping.cpp
    error.cpp
    folder.cpp
    header_walk.cpp
    label.cpp
    name_value.cpp
    pcf.cpp
    plain_writer.cpp
    properties.cpp
    pubsub/command.cpp
    pubsub/command_message.cpp
    pubsub/parameters.cpp
    pubsub/pcf_dialect.cpp
    pubsub/plain_command.cpp
    pubsub/publication.cpp
    pubsub/response.cpp
    pubsub/rfh1_dialect.cpp
    pubsub/rfh2_dialect.cpp
    reader.cpp
    rfh.cpp
    rfh_view.cpp
    salvaged_folder.cpp
    text.cpp
    writer.cpp
  USES psgate_error psgate_ccsid
  PRIVATE Boost::headers pugixml::pugixml ZLIB::ZLIB)

add_subdirectory(inspect)
