// Messages out of the files and pastes in which people hold them. docs/dumps.md lists the forms.
#pragma once

#include <functional>
#include <iosfwd>
#include <vector>

#include "codec/md.hpp"
#include "codec/name_value.hpp"

namespace psgate::codec {

struct DumpedMessage {
  std::string form;      // "raw", "amqsbcg", "dmpmqmsg", "hex rows" and so on.
  std::size_t line = 0;  // Where it starts; 0 in a binary file.

  std::optional<Md> md;
  std::optional<Coding> md_coding;  // Of the MQMD itself, if it came as bytes in front of the data.
  Bytes md_bytes;                   // Those bytes.
  // What a listing with only part of an MQMD says of the data.
  std::optional<std::int32_t> encoding, ccsid;
  std::optional<std::string> format;
  std::vector<NameValue> properties;  // Those listed apart from the data, with their values as written.

  Bytes data;                                // Without the MQMD.
  std::optional<std::size_t> declared_size;  // Of the data, if the dump says. More than is there if the dump is cut.
  std::vector<std::string> warnings;
  std::optional<std::string> fault;  // Why the dump could not be read past `data`, with the line.

  // The rest is internal.
  bool md_lacks_label = false;  // `md` is from a listing that leaves out its Format, Encoding or CodedCharSetId.
  // The dt of each of `properties`, if the dump gives it apart. Otherwise the values are in amqsbcg's notation.
  std::vector<std::string> property_types;
};

struct DumpOptions {
  std::size_t max_message_size = std::size_t{100} * 1024 * 1024;
  bool verbatim = false;  // The input is one message's data, whatever it looks like.
};

// Calls `visit` with each message in turn, holding only one at a time, until it returns false.
void read_dump(std::istream& input, const std::function<bool(DumpedMessage)>& visit, const DumpOptions& options = {});

// One message as dmpmqmsg and qload write it.
[[nodiscard]] std::string write_dmpmqmsg(const std::optional<Md>& md, ByteView data);

}  // namespace psgate::codec
