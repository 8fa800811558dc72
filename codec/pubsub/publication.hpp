// PSPROP: a publication, however it was published, in the form that one subscriber asked for.
#pragma once

#include "codec/properties.hpp"
#include "codec/pubsub/command_message.hpp"

namespace psgate::codec {

// The values are MQ's MQPSPROP constants.
enum class PsProp : std::int32_t { none = 0, compat = 1, rfh2 = 2, msgprop = 3 };

struct Rendering {
  PsProp psprop = PsProp::msgprop;
  std::optional<Dialect> compat_dialect;  // PSFORMAT; otherwise PCF stays PCF, and all else is RFH1.
  PropertyControl properties = PropertyControl::compatibility;
  Coding header_coding;

  std::vector<std::string> topics;  // As the subscriber knows them.
  std::optional<std::string> stream, sub_point;
  bool retained = false;            // It is sent from store rather than as it is published,
  bool inform_if_retained = false;  // and the command says so.
  std::string user_data;
  std::optional<std::int32_t> pub_level;
};

// A message that was published with no command: the folders of any leading MQRFH2 are its properties.
[[nodiscard]] CommandMessage bare_publication(Payload message);

// The data with no header: text and the values of PCF in UTF-8, and anything else as it is.
[[nodiscard]] Result<std::string> plain_body(const CommandMessage& message);

[[nodiscard]] Result<Spliced> render_publication(CommandMessage publication, const Rendering& rendering);

}  // namespace psgate::codec
