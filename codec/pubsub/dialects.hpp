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

namespace rfh1_dialect {
Checked<void> decode_command(const Payload& message, CommandMessage& decoded);
Result<Spliced> encode_command(const CommandMessage& message, Coding coding);
Result<Response> decode_response(Payload message);
Result<Spliced> encode_response(const Response& response, Payload command, Coding coding);
}  // namespace rfh1_dialect

namespace rfh2_dialect {
Checked<void> decode_command(const Payload& message, CommandMessage& decoded);
Result<Spliced> encode_command(const CommandMessage& message, Coding coding);
Result<Response> decode_response(Payload message);
Result<Spliced> encode_response(const Response& response, Payload command, Coding coding);
}  // namespace rfh2_dialect

namespace pcf_dialect {
Checked<void> decode_command(const Payload& message, CommandMessage& decoded);
Result<Spliced> encode_command(CommandMessage message, Coding coding);
Result<Response> decode_response(Payload message);
Result<Spliced> encode_response(const Response& response, Payload command, Coding coding);
}  // namespace pcf_dialect

}  // namespace psgate::codec
