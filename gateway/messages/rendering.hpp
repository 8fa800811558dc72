// A queue entry as its getter sees it. Headers are made here, at MQGET; the body stays shared.
#pragma once

#include "broker/broker.hpp"
#include "codec/md.hpp"
#include "codec/pubsub/publication.hpp"

namespace psgate::gateway {

struct Rendered {
  codec::Md md;  // Its label is the message's.
  codec::Spliced message;
  std::shared_ptr<const void> body_owner;
  std::int32_t pub_ccsid = 0;  // What its subscription has yet to have it converted to, if anything.

  void replace(codec::Label label, codec::Bytes data);
};

[[nodiscard]] Rendered render(const broker::Broker& broker, const broker::Entry& entry,
                              codec::PropertyControl properties = codec::PropertyControl::compatibility);
// Its two steps. The second takes time in proportion to the body, and any thread may take it.
[[nodiscard]] Rendered render_unconverted(const broker::Broker& broker, const broker::Entry& entry,
                                          codec::PropertyControl properties);
void convert_for_subscription(Rendered& rendered);

// The folders and the body of what was put, with the command apart if it was published by one.
[[nodiscard]] codec::CommandMessage original_of(const broker::Entry& entry, const codec::Label& label);

// IBM's JMS client takes a folder with a character beyond U+FFFF for a poison message, unless it is spelt as the client
// itself spells it: as references to its two halves.
void spell_for_jms(Rendered& rendered);

// Moves what only a version 2 MQMD can say into an MQMDE in front of the data.
void use_extension(Rendered& rendered, codec::Coding coding);

}  // namespace psgate::gateway
