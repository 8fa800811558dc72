// A message whose folders have been parsed, so that its values can be asked for by name.
#pragma once

#include "broker/broker.hpp"
#include "codec/folder.hpp"
#include "codec/md.hpp"
#include "codec/pubsub/command_message.hpp"

namespace psgate::gateway {

// As its dt says.
[[nodiscard]] broker::PropertyValue value_of(const codec::Element& element);

// Each gives NULL for what the message lacks.
class ReadableMessage {
 public:
  // Logs a folder that it can read only in part.
  ReadableMessage(const broker::Broker& broker, const broker::Entry& entry);
  // For a message that is on no queue, and so for any thread. The entry needs no content.
  ReadableMessage(const broker::Entry& entry, const codec::Md& md, codec::ByteView data);

  // By its name in the MQMD.
  [[nodiscard]] broker::PropertyValue field(std::string_view name) const;
  // By its folder, groups and name, with dots between.
  [[nodiscard]] broker::PropertyValue property(std::string_view path) const;
  [[nodiscard]] const std::vector<codec::Element>& folders() const { return folders_.children; }

  const broker::Entry& entry;
  const codec::Md md;
  codec::Label body;  // Of what follows the folders.
  codec::ByteView body_data;

 private:
  void read(const codec::CommandMessage& original, const broker::Broker* to_warn);

  codec::Element folders_;
};

}  // namespace psgate::gateway
