#include "gateway/migration/retained.hpp"

#include <algorithm>

#include "codec/folder.hpp"
#include "codec/pubsub/publication.hpp"
#include "gateway/migration/live.hpp"

namespace psgate::gateway::migration {
namespace {

bool is_about_delivery(const codec::FolderText& folder) { return folder_name(folder).starts_with("mqps"); }

std::optional<std::string> delivery_property(const codec::CommandMessage& publication, std::string_view name) {
  const auto mqps = std::ranges::find(publication.folders, "mqps", codec::folder_name);
  const auto folder = mqps != publication.folders.end() ? codec::parse_folder(*mqps) : codec::Element();
  const codec::Element* property = folder ? folder->child(name) : nullptr;
  return property != nullptr ? std::optional(property->value) : std::nullopt;
}

// The rest of a subscriber's MQMD is made for that subscriber, and says nothing of the publication.
Message held_as(const codec::Md& delivered, const codec::Spliced& message) {
  return {{.expiry = delivered.expiry,
           .next = message.label,
           .priority = delivered.priority,
           .persistence = delivered.persistence},
          message.joined()};
}

Result<Message> as_plain_publication(const Message& delivered, const std::string& topic) {
  codec::CommandMessage publication = codec::bare_publication(delivered.payload());
  std::erase_if(publication.folders, is_about_delivery);
  publication.folders.push_back(codec::write_folder({.name = "mqps", .children = {{"Top", topic}}}));
  PSGATE_TRY(const codec::Spliced whole,
             codec::prepend_folders(publication.folders, {}, codec::Spliced::of(publication.body)));
  Message held = held_as(delivered.md, whole);
  if (!delivered.md.reply_to_q.empty()) {
    std::tie(held.md.reply_to_q, held.md.reply_to_q_mgr) =
        std::tie(delivered.md.reply_to_q, delivered.md.reply_to_q_mgr);
  }
  return held;
}

Result<Message> as_publish_command(const Message& delivered, const std::string& stream, const codec::Md& qualities) {
  auto publication = codec::decode_command(delivered.payload());
  if (!publication) return tl::make_unexpected(publication.error().error);
  publication->command.stream = stream;
  publication->command.pub_options = codec::pub_options::retain | codec::pub_options::no_registration;
  PSGATE_TRY(const codec::Spliced command, codec::encode_command(std::move(*publication), delivered.md.next.coding));
  return held_as(qualities, command);
}

Result<std::optional<Message>> by_subscription(client::Connection& connection, const std::string& topic) {
  namespace wire = client::wire;
  using namespace wire::sub_options;
  PSGATE_TRY(const client::Subscription subscription,
             connection.subscribe({.options = create | managed | wildcard_char | publications_on_request | scope_q_mgr,
                                   .object_string = {codec::escape_topic(topic)}}));
  PSGATE_TRY(const auto requested, connection.call(subscription.handle, wire::SubRequestCall()));
  const wire::Gmo gmo{
      .options = wire::get_options::properties_force_rfh2 | wire::get_options::no_syncpoint | wire::get_options::wait,
      .wait_interval_ms = 10'000};
  auto message = requested.failed()
                     ? fail(requested.reason(), "MQSUBRQ failed")
                     : connection.get(subscription.queue, gmo, {}, connection.channel().max_message_length());
  PSGATE_CHECK(connection.close({subscription.handle, "a subscription"}));
  PSGATE_CHECK(connection.close(subscription.queue));
  if (!message && message.error().reason == Reason::mqrc_no_retained_msg) return std::nullopt;  // It has just expired.
  if (message && message->warning == Reason::truncated_msg_failed) {
    return fail(Reason::data_length_error, "it is longer than the channel's MAXMSGL; raise that");
  }
  return message;
}

// Nothing if no stream has it, or if it does not fit the reply queue.
Result<std::optional<Message>> by_command(BrokerClient& broker, const Inventory& inventory, const std::string& topic,
                                          const codec::Md& qualities) {
  for (const std::string& stream : inventory.streams) {
    const std::string prefix = prefix_of(inventory, stream);
    if (!topic.starts_with(prefix)) continue;
    std::optional<Message> delivered;
    const Status fetched = broker.fetch(stream, codec::escape_topic(topic.substr(prefix.size())), [&](Message message) {
      delivered = std::move(message);
      return true;
    });
    if (!fetched && Report::is_fatal(fetched.error())) return failure_of(fetched);
    if (delivered) return as_publish_command(*delivered, stream, qualities);
  }
  return std::nullopt;
}

Result<std::optional<Message>> read_one(client::Connection& connection, BrokerClient& broker,
                                        const Inventory& inventory, const std::string& topic) {
  PSGATE_TRY(const auto delivered, by_subscription(connection, topic));
  if (!delivered) return std::nullopt;
  // Only a command has publication options.
  if (delivery_property(codec::bare_publication(delivered->payload()), "Pub") && runs_broker(inventory)) {
    auto command = by_command(broker, inventory, topic, delivered->md);
    if (!command || *command) return command;
  }
  return as_plain_publication(*delivered, topic);
}

}  // namespace

Result<RetainedPlace> place_of(const Message& retained) {
  if (auto topic = delivery_property(codec::bare_publication(retained.payload()), "Top")) {
    return RetainedPlace{"", std::move(*topic)};
  }
  const auto publication = codec::decode_command(retained.payload());
  if (!publication || publication->command.verb != codec::Verb::publish || !publication->command.stream ||
      publication->command.topics.size() != 1) {
    return refuse("a retained publication must be a Publish command with a stream and one topic, or have mqps.Top");
  }
  return RetainedPlace{*publication->command.stream, publication->command.topics.front()};
}

Result<RetainedIndex> index_retained(Source& source, const Inventory& inventory, Report& report) {
  RetainedIndex index;
  Status placed;
  PSGATE_CHECK(source.read_retained(inventory, report, [&](const Message& retained) {
    placed = place_of(retained).map(
        [&](const RetainedPlace& place) { index[place] = {fingerprint_of(retained), retained.md.expiry}; });
    return placed.has_value();
  }));
  return placed.map([&] { return std::move(index); });
}

Status read_retained_on(const std::vector<std::string>& topics, client::Connection& connection, BrokerClient& broker,
                        const Inventory& inventory, Report& report, const Visit& visit) {
  for (std::size_t done = 0; const std::string& topic : topics) {
    report.progress("reading retained publications", ++done, topics.size());
    if (topic.starts_with("$SYS/") || topic.starts_with("SYSTEM.BROKER.ADMIN.STREAM/MQ/")) continue;  // Its own.
    auto retained = read_one(connection, broker, inventory, topic);
    if (!retained) PSGATE_CHECK(report.bear(RetainedPlace{"", topic}.subject(), failure_of(retained)));
    if (retained && *retained && !visit(std::move(**retained))) break;
  }
  return {};
}

Status read_retained_of_v6(BrokerClient& broker, const Inventory& inventory, Report& report, const Visit& visit) {
  bool wants_more = runs_broker(inventory);
  for (const std::string& stream : inventory.streams) {
    if (!wants_more) break;
    Status held;
    const Status fetched = broker.fetch(stream, "*", [&](const Message& delivered) {
      // A temporary queue hides whether it is persistent.
      const codec::Md qualities{.expiry = delivered.md.expiry, .priority = delivered.md.priority, .persistence = 1};
      auto retained = as_publish_command(delivered, stream, qualities);
      const auto place = retained.and_then(place_of);
      if (!place) held = failure_of(place);
      if (place && !place->topic.starts_with("MQ/")) wants_more = wants_more && visit(std::move(*retained));
      return true;
    });
    PSGATE_CHECK(report.bear("the retained publications on " + stream, fetched ? held : fetched));
  }
  return {};
}

Status publish_retained(client::Connection& connection, BrokerClient& broker, const Message& retained) {
  PSGATE_TRY(const RetainedPlace place, place_of(retained));
  if (!place.stream.empty()) return broker.run(place.stream, retained.md, retained.data);

  codec::CommandMessage publication = codec::bare_publication(retained.payload());
  std::erase_if(publication.folders, is_about_delivery);
  PSGATE_TRY(const codec::Spliced message,
             codec::prepend_folders(publication.folders, {}, codec::Spliced::of(publication.body)));
  codec::Md md = retained.md;
  md.next = message.label;
  PSGATE_TRY(const client::Queue topic, connection.open_topic(place.topic));
  using namespace client::wire::put_options;
  const auto sent = connection.put(topic, md, message.joined(), retain | no_syncpoint);
  PSGATE_CHECK(connection.close(topic));
  return sent.map([](const codec::Md&) {});
}

}  // namespace psgate::gateway::migration
