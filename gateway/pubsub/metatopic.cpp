#include "gateway/pubsub/metatopic.hpp"

#include "codec/pubsub/command_message.hpp"
#include "codec/text.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway {
namespace {

using View = Metatopic::View;

constexpr std::int32_t mqiacf_broker_count = 1088, mqiacf_appl_count = 1089, mqiacf_anonymous_count = 1090;
constexpr std::int32_t mqiacf_reg_reg_options = 1091, mqcacf_parent_q_mgr_name = 3032;
constexpr std::int32_t mqcacf_supported_stream_name = 3036, mqcacf_reg_topic = 3037, mqcacf_reg_time = 3038;
constexpr std::int32_t mqcacf_reg_user_id = 3039, mqcacf_reg_stream_name = 3041, mqcacf_reg_q_mgr_name = 3042;
constexpr std::int32_t mqcacf_reg_q_name = 3043, mqcacf_reg_correl_id = 3044, mqcacf_reg_sub_name = 3053;
constexpr std::int32_t mqcacf_reg_sub_identity = 3055, mqcacf_reg_sub_user_data = 3057;

std::string padded_name_of(const broker::Broker& broker) {
  return fmt::format("{:48}", broker.catalog().queue_manager().name);
}

std::string timestamp_of(broker::WallTime time) {
  const codec::PutContext stamp = put_context(0, {}, time);
  return stamp.date + stamp.time;
}

// A publisher or a subscriber.
struct Registrant {
  const std::string &queue, &q_mgr, &user;
  const broker::CorrelId& correl_id;
  std::int32_t options;
  broker::WallTime time;
  const broker::Subscription* subscription = nullptr;
};

Registrant registrant_of(const broker::Subscription& one) {
  const broker::SubscriptionTerms& terms = *one.terms;
  return {terms.destination,
          terms.destination_q_mgr,
          terms.user,
          one.correl_id,
          terms.registration_options | (terms.locked ? codec::reg_options::locked : 0),
          one.altered,
          &one};
}

Registrant registrant_of(const broker::Broker& broker, broker::Role role, std::uint64_t number) {
  if (role == broker::Role::subscriber) return registrant_of(*broker.subscriptions().find(number));
  const broker::Publisher& one = *broker.publishers().find(number);
  return {one.address.queue, one.address.q_mgr, one.user, one.correl_id, one.options, one.registered};
}

// Lists end where the message would become too long. Its counts are still those of all registrations.
class NoticeWriter {
 public:
  explicit NoticeWriter(const broker::Broker& broker) : broker_(broker) {}

  void add(std::int32_t id, std::string_view text) {
    constexpr std::size_t fixed_part = 24;
    bytes_ += fixed_part + text.size();
    parameters_.push_back(codec::PcfParameter::of(id, std::string(text), codec::ccsids::utf8));
  }

  void add_number(std::int32_t id, auto number) {
    parameters_.push_back(codec::PcfParameter::of(id, static_cast<std::int32_t>(number)));
  }

  void add_identity(const Registrant& one) {
    add(mqcacf_reg_q_mgr_name, one.q_mgr.empty() ? broker_.catalog().queue_manager().name : one.q_mgr);
    add(mqcacf_reg_q_name, one.queue);
    add(mqcacf_reg_correl_id, codec::to_hex(codec::view_of(one.correl_id.bytes)));
    add(mqcacf_reg_user_id, one.user);
  }

  void add_registration(const Registrant& one) {
    add_identity(one);
    add_number(mqiacf_reg_reg_options, one.options);
    add(mqcacf_reg_time, timestamp_of(one.time));
    if (one.subscription == nullptr) return;
    if (!one.subscription->name.empty()) add(mqcacf_reg_sub_name, one.subscription->name);
    if (!one.subscription->terms->user_data.empty()) add(mqcacf_reg_sub_user_data, one.subscription->terms->user_data);
    for (const std::string& member : one.subscription->terms->members) add(mqcacf_reg_sub_identity, member);
  }

  void add_state(const Metatopic& metatopic) {
    const broker::Catalog& catalog = broker_.catalog();
    if (metatopic.view == View::parent) return add(mqcacf_parent_q_mgr_name, catalog.queue_manager().parent);
    if (metatopic.view == View::stream_support) {
      for (const std::string& stream : supported_streams(catalog)) add(mqcacf_supported_stream_name, stream);
      return;
    }
    const auto [named, anonymous] = roll_of(broker_, metatopic.role).count(metatopic.stream, metatopic.topic);
    add_number(mqiacf_broker_count, 0);
    add_number(mqiacf_appl_count, named + (metatopic.view == View::all_identities ? anonymous : 0));
    add_number(mqiacf_anonymous_count, anonymous);
    if (metatopic.view == View::topics) return list_topics(metatopic);
    if (metatopic.view != View::summary) list_identities(metatopic);
  }

  [[nodiscard]] std::vector<codec::PcfParameter> finish() { return std::move(parameters_); }
  [[nodiscard]] std::size_t registrations_read() const { return registrations_read_; }

 private:
  [[nodiscard]] bool is_full() const {
    constexpr std::size_t most_parameters = 40'000;
    const std::int32_t longest =
        std::min(broker_.catalog().queue_manager().max_message_length, broker::default_max_message_length);
    return parameters_.size() >= most_parameters || std::cmp_greater_equal(2 * bytes_, longest);
  }

  void list_topics(const Metatopic& metatopic) {
    const broker::Roll& roll = roll_of(broker_, metatopic.role);
    for (auto topic = roll.topic_from(metatopic.stream, {}); topic && !is_full();
         topic = roll.topic_after(metatopic.stream, *topic)) {
      add(mqcacf_reg_topic, metatopic.role == broker::Role::publisher ? codec::escape_topic(*topic) : *topic);
    }
  }

  void list_identities(const Metatopic& metatopic) {
    constexpr std::size_t most_read = 100'000;
    std::set<std::tuple<std::string_view, std::string_view, broker::CorrelId, std::string_view>> listed;
    for (const std::uint64_t number :
         roll_of(broker_, metatopic.role).numbers(metatopic.stream, metatopic.topic, most_read)) {
      if (is_full()) return;
      ++registrations_read_;
      const Registrant one = registrant_of(broker_, metatopic.role, number);
      if ((one.options & codec::reg_options::anonymous) != 0 && metatopic.view != View::all_identities) continue;
      if (!metatopic.topic.empty()) {
        add_registration(one);
      } else if (listed.insert({one.queue, one.q_mgr, one.correl_id, one.user}).second) {
        add_identity(one);
      }
    }
  }

  const broker::Broker& broker_;
  std::vector<codec::PcfParameter> parameters_;
  std::size_t bytes_ = 0, registrations_read_ = 0;
};

Notice event_of(const broker::Broker& broker, std::string_view event, NoticeWriter& writer) {
  return {std::string(broker::names::admin_stream), fmt::format("MQ/{}/Event/{}", padded_name_of(broker), event), false,
          writer.finish()};
}

}  // namespace

std::string Metatopic::name(const broker::Broker& broker) const {
  constexpr std::string_view words[] = {"Topics", "Summary", "Identities", "AllIdentities", "StreamSupport", "Parent"};
  const std::string_view word = words[static_cast<std::size_t>(view)];
  if (view >= View::stream_support) return fmt::format("MQ/{}/{}", padded_name_of(broker), word);
  return fmt::format("MQ/{}/{}/{}/{}{}{}", view == View::all_identities ? "SA" : "S", padded_name_of(broker),
                     role == broker::Role::publisher ? "Publishers" : "Subscribers", word, topic.empty() ? "" : "/",
                     topic);
}

bool Metatopic::exists(const broker::Broker& broker) const {
  if (view == View::parent) return !broker.catalog().queue_manager().parent.empty();
  if (topic.empty()) return true;
  const auto [named, anonymous] = roll_of(broker, role).count(stream, topic);
  return named > 0 || (anonymous > 0 && view == View::all_identities);
}

const broker::Roll& roll_of(const broker::Broker& broker, broker::Role role) {
  return role == broker::Role::publisher ? broker.publishers().roll() : broker.subscriptions().roll();
}

std::vector<std::string> supported_streams(const broker::Catalog& catalog) {
  std::vector<std::string> streams;
  for (const broker::QueueView& queue : catalog.command_queues()) {
    if (queue->name() != broker::names::control_queue) streams.push_back(queue->name());
  }
  return streams;
}

Notice notice_of(const broker::Broker& broker, const Metatopic& metatopic) {
  NoticeWriter writer(broker);
  writer.add_state(metatopic);
  // A subscriber's topic is a pattern, and so is spelt with its escapes already.
  Metatopic spelt = metatopic;
  if (metatopic.role == broker::Role::publisher) spelt.topic = codec::escape_topic(metatopic.topic);
  return {metatopic.stream, spelt.name(broker), true, writer.finish(), writer.registrations_read()};
}

Notice subscription_deregistered(const broker::Broker& broker, const broker::Subscription& gone,
                                 std::string_view stream) {
  NoticeWriter writer(broker);
  writer.add(mqcacf_reg_stream_name, stream);
  writer.add(mqcacf_reg_topic, broker::registered_topic(gone));
  writer.add_registration(registrant_of(gone));
  return event_of(broker, "SubscriptionDeregistered", writer);
}

Notice stream_deleted(const broker::Broker& broker, const std::string& stream) {
  NoticeWriter writer(broker);
  writer.add(mqcacf_reg_stream_name, stream);
  return event_of(broker, "StreamDeleted", writer);
}

Status send_notice(broker::Transaction& transaction, Notice notice,
                   std::vector<const broker::Subscription*> subscriptions, bool as_retained) {
  const broker::Broker& broker = transaction.broker();
  const broker::WallTime now = broker.scheduler().now();
  codec::CommandMessage publication{.dialect = codec::Dialect::pcf,
                                    .command = {.topics = {notice.topic},
                                                .pub_options = notice.is_state ? codec::pub_options::retain : 0,
                                                .stream = notice.stream,
                                                .pub_time = timestamp_of(now)},
                                    .pcf = codec::Pcf{.parameters = std::move(notice.parameters)},
                                    .body = {{std::string(codec::formats::pcf)}}};
  PSGATE_TRY(const codec::Spliced message, codec::encode_command(std::move(publication), {}));
  codec::Md md;
  md.next = message.label;
  md.priority = 0;
  md.persistence = static_cast<std::int32_t>(broker::Persistence::no);
  const broker::Principal author = broker::Principal::queue_manager();
  broker::ToSubscriptions to{std::move(subscriptions), std::move(notice.stream), std::move(notice.topic), as_retained};
  return transaction.accept({draft_of(md, message.joined(), {author}, now), std::move(to), author})
      .map([](std::size_t) {});
}

bool may_reach(std::string_view pattern, std::string_view name) {
  if (is_authorised_metatopic(name)) return is_authorised_metatopic(pattern);
  return !name.starts_with("MQ/S/") || pattern.starts_with("MQ/S/");
}

}  // namespace psgate::gateway
