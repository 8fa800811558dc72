// Everything that can be said of one message, however damaged.
#pragma once

#include "codec/dump/dump.hpp"
#include "codec/folder.hpp"
#include "codec/pubsub/command_message.hpp"

namespace psgate::codec::inspect {

// What the user knows of the first part, which overrides the MQMD and any guess.
struct Hints {
  std::optional<std::int32_t> encoding, ccsid;
  std::optional<std::string> format;
};

struct Span {
  std::size_t offset = 0, size = 0;  // In the data, which does not include the MQMD.

  [[nodiscard]] std::size_t end() const { return offset + size; }
};

struct Binary {
  Bytes bytes;
};

struct Field : Span {
  std::string name;
  std::variant<std::int64_t, std::string, Binary> value;
  std::string meaning;
};

struct Folder : Span {
  std::string xml;
  std::optional<Element> root;      // Unless it is malformed,
  std::optional<Element> salvaged;  // and then the elements that can still be read.

  [[nodiscard]] const Element* readable() const { return root ? &*root : salvaged ? &*salvaged : nullptr; }
};

namespace part_types {
inline constexpr std::string_view body = "Body", pcf = "PCF";  // The others are named for their structure.
}

struct Part : Span {
  std::string type;
  Label label;
  std::vector<Field> fields;
  Span rest;  // What follows the fixed fields, which is one of these:
  std::optional<std::vector<NameValue>> pairs;
  std::optional<std::vector<Folder>> folders;
  std::optional<std::vector<PcfParameter>> parameters;
  std::optional<std::string> text;
  std::vector<Field> strings;  // Other readings of the rest: those of an MQRMH or an IMS body,
  std::optional<Element> jms;  // and a JMS map or stream.
};

struct Fault {
  enum class Kind { malformed, cut, unreadable_dump };

  Kind kind = Kind::malformed;
  Error error;
  std::string cause;  // The likely one.
};

struct Inspection {
  DumpedMessage source;
  Label label;
  std::vector<std::string> inferred, warnings;
  std::optional<Part> md;
  std::vector<Part> parts;
  std::vector<Fault> faults;
  std::optional<Dialect> dialect;
  std::optional<Command> command;
  std::vector<std::string> summary;  // In plain words.
  bool is_excerpt = false;           // Its reader has cut it, so that is no fault of the message's.

  [[nodiscard]] ByteView bytes_of(Span span) const { return ByteView(source.data).substr(span.offset, span.size); }
};

[[nodiscard]] Inspection inspect(DumpedMessage message, const Hints& hints = {});
// Of no more than so many bytes. `message` may hold just the start of the data, if `whole_size` says how much there is.
[[nodiscard]] Inspection inspect_start(DumpedMessage message, const Hints& hints, std::size_t most,
                                       std::size_t whole_size);

// The label of the data, from the hints, the dump or the bytes. Appends a line for each thing that it had to guess.
[[nodiscard]] Label infer_label(const DumpedMessage& message, const Hints& hints, std::vector<std::string>& inferred);

// Nothing unless every byte is a character of the code page.
[[nodiscard]] std::optional<std::string> exact_text(ByteView bytes, Coding coding);

}  // namespace psgate::codec::inspect
