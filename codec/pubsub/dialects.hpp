// What each dialect implements. Private to the codec: use command_message.hpp and response.hpp.
#pragma once

#include "codec/pubsub/command_message.hpp"
#include "codec/pubsub/parameters.hpp"
#include "codec/pubsub/response.hpp"

namespace psgate::codec {

// The nearest coding to the wanted one in which a header can be written.
[[nodiscard]] Coding header_coding(Coding wanted);

// Whether a response names the parameter at fault, as opposed to echoing its value.
[[nodiscard]] bool names_parameter(Reason reason);

[[nodiscard]] inline Wildcards wildcards_of(Dialect dialect) {
  return dialect == Dialect::rfh2 ? Wildcards::levels : Wildcards::characters;
}

// Moves the folders but <psc> out of any MQRFH2 headers that start the body of `decoded`, which is the end of
// `message`. One that cannot be read stays part of the body: it is the application's business.
void take_application_folders(ByteView message, CommandMessage& decoded);

// What folders_with_pairs() adds.
void add_pairs_to_folders(const Command& command, std::vector<FolderText>& folders);

// data_of() the message, behind an MQRFH2 if it has folders.
[[nodiscard]] Result<Spliced> folders_and_data_of(const CommandMessage& message, Coding coding);

// As encode_command(), but it may spoil the message, which saves moving it.
[[nodiscard]] Result<Spliced> encode_in_place(CommandMessage& message, Coding coding);

namespace rfh1_dialect {
inline constexpr std::string_view command_tag = "MQPSCommand";
// For a pair whose name does not start with MQ.
void add_own_pair(Command& command, std::string_view name, std::string_view value);
Checked<void> decode_command(const Payload& message, CommandMessage& decoded);
Result<Spliced> encode_command(const CommandMessage& message, Coding coding);
Result<Response> decode_response(Payload message);
Result<Spliced> encode_response(const Response& response, Payload command, Coding coding);
}  // namespace rfh1_dialect

namespace rfh2_dialect {
inline bool has_verb(Verb verb) { return verb != Verb::reg_pub && verb != Verb::dereg_pub; }
Checked<void> decode_command(const Payload& message, CommandMessage& decoded);
Result<Spliced> encode_command(CommandMessage& message, Coding coding);
Result<Response> decode_response(Payload message);
Result<Spliced> encode_response(const Response& response, Payload command, Coding coding);
}  // namespace rfh2_dialect

namespace pcf_dialect {
// Whether a Publish carries such a parameter as its data. `known` is null for one that is not in the table.
bool is_publication_data(const Parameter* known);
Checked<void> decode_command(const Payload& message, CommandMessage& decoded);
Result<Spliced> encode_command(CommandMessage& message, Coding coding);
Result<Response> decode_response(Payload message);
Result<Spliced> encode_response(const Response& response, Payload command, Coding coding);
}  // namespace pcf_dialect

}  // namespace psgate::codec
