// What the broker publishes about itself under MQ/, as V6 did: the names, and the messages.
#pragma once

#include "broker/transaction.hpp"
#include "codec/pcf.hpp"

namespace psgate::gateway {

// A topic that stands for some state, and so behaves as if it had a retained publication.
struct Metatopic {
  // The last two are on the administration stream only.
  enum class View { topics, summary, identities, all_identities, stream_support, parent };
  static constexpr View of_a_stream[] = {View::topics, View::summary, View::identities, View::all_identities};
  static constexpr View of_a_topic[] = {View::summary, View::identities, View::all_identities};

  std::string stream;
  View view;
  broker::Role role = broker::Role::publisher;
  std::string topic;  // As it was registered. Empty for the whole stream.

  [[nodiscard]] std::string name(const broker::Broker& broker) const;
  [[nodiscard]] bool exists(const broker::Broker& broker) const;
};

struct Notice {
  std::string stream, topic;
  bool is_state = false;  // Or else it is an event.
  std::vector<codec::PcfParameter> parameters;
  std::size_t registrations_read = 0;

  // In steps of a Turn.
  [[nodiscard]] std::size_t cost() const { return 1 + (parameters.size() + registrations_read) / 16; }
};

[[nodiscard]] const broker::Roll& roll_of(const broker::Broker& broker, broker::Role role);
[[nodiscard]] std::vector<std::string> supported_streams(const broker::Catalog& catalog);

[[nodiscard]] Notice notice_of(const broker::Broker& broker, const Metatopic& metatopic);
[[nodiscard]] Notice subscription_deregistered(const broker::Broker& broker, const broker::Subscription& gone,
                                               std::string_view stream);
[[nodiscard]] Notice stream_deleted(const broker::Broker& broker, const std::string& stream);
[[nodiscard]] Status send_notice(broker::Transaction& transaction, Notice notice,
                                 std::vector<const broker::Subscription*> subscriptions, bool as_retained);

// These show anonymous registrations, and need altusr.
[[nodiscard]] inline bool is_authorised_metatopic(std::string_view topic) { return topic.starts_with("MQ/SA/"); }
// A wildcard reaches a metatopic only after MQ/S/ or MQ/SA/ has been spelt out.
[[nodiscard]] bool may_reach(std::string_view pattern, std::string_view name);

}  // namespace psgate::gateway
