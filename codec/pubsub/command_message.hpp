// A command together with the data that travels with it, to and from the bytes of any dialect.
#pragma once

#include "codec/pcf.hpp"
#include "codec/pubsub/command.hpp"
#include "codec/rfh.hpp"

namespace psgate::codec {

// Refers to the bytes that it was decoded from.
struct CommandMessage {
  Dialect dialect = Dialect::rfh2;
  Command command;
  std::vector<FolderText> folders;  // All but <psc>, from the MQRFH2 headers at the start or right after an MQRFH.
  std::optional<Pcf> pcf;           // A PCF publication less its publish/subscribe parameters.
  Payload body;                     // What follows all that; after PCF, it has the PCF's own label.
};

[[nodiscard]] std::string_view name_of(Dialect dialect);
[[nodiscard]] std::optional<Dialect> dialect_of(std::string_view format);

// Reads a command or a delivered publication.
[[nodiscard]] Checked<CommandMessage> decode_command(const Payload& message);

// The same, and holds it to the rules for a command to a broker.
[[nodiscard]] Checked<CommandMessage> decode_valid_command(const Payload& message);

// Writes the message in its `dialect`. Headers are written as `coding` says, but in UTF-8 where that code page cannot
// hold their text; PCF data stays in the coding that it has.
[[nodiscard]] Result<Spliced> encode_command(CommandMessage message, Coding coding);

// The message's data alone: its PCF parameters, if any, and its body.
[[nodiscard]] Result<Spliced> data_of(const CommandMessage& message);

// The folders as an RFH2 reader sees them: with an RFH1's own pairs in <usr>, and its StringData and IntData in
// <mqpse>.
[[nodiscard]] std::vector<FolderText> folders_with_pairs(const CommandMessage& message);

}  // namespace psgate::codec
