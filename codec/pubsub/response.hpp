// The one model of a broker's response, to and from the bytes of any dialect.
#pragma once

#include "codec/label.hpp"
#include "codec/pubsub/command.hpp"

namespace psgate::codec {

struct Response {
  Completion completion = Completion::ok;
  std::optional<Problem> problem;       // Unless the completion is ok.
  std::optional<Command> subscription;  // For FullResp: its attributes, under the verb that is answered.

  [[nodiscard]] Reason reason() const { return problem ? problem->error.reason : Reason::none; }
};

// Answers in the dialect and the coding of the command, which may be malformed but must have a dialect's Format.
[[nodiscard]] Result<Spliced> encode_response(const Response& response, Payload command);

[[nodiscard]] Result<Response> decode_response(Payload message);

}  // namespace psgate::codec
