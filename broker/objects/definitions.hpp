// The objects that an administrator defines. Enumerations have the values of MQ's constants.
#pragma once

#include <variant>

#include "broker/message.hpp"

namespace psgate::broker {

inline constexpr std::int32_t default_max_message_length = 4 * 1024 * 1024;
inline constexpr std::int32_t greatest_message_length = 100 * 1024 * 1024;
inline constexpr std::int32_t greatest_count = 999'999'999;

inline constexpr std::int32_t longest_text = 10240;  // Of a topic string, a subscription's name or a selector.

namespace names {
inline constexpr std::string_view base_topic = "SYSTEM.BASE.TOPIC";
inline constexpr std::string_view control_queue = "SYSTEM.BROKER.CONTROL.QUEUE";
inline constexpr std::string_view default_stream = "SYSTEM.BROKER.DEFAULT.STREAM";
inline constexpr std::string_view admin_stream = "SYSTEM.BROKER.ADMIN.STREAM";
inline constexpr std::string_view stream_list = "SYSTEM.QPUBSUB.QUEUE.NAMELIST";
inline constexpr std::string_view sub_point_list = "SYSTEM.QPUBSUB.SUBPOINT.NAMELIST";
inline constexpr std::string_view admin_queue = "SYSTEM.ADMIN.COMMAND.QUEUE";
inline constexpr std::string_view admin_reply_model = "SYSTEM.MQSC.REPLY.QUEUE";
inline constexpr std::string_view dead_letter_queue = "SYSTEM.DEAD.LETTER.QUEUE";
inline constexpr std::string_view outbox = "SYSTEM.NATS.OUTBOX";
inline constexpr std::string_view delay_queue = "SYSTEM.DDELAY.LOCAL.QUEUE";
inline constexpr std::string_view mediation_subscription_prefix = "SYSTEM.MEDIATION.";
inline constexpr std::string_view default_channel = "SYSTEM.DEF.SVRCONN";
inline constexpr std::string_view channel_initiation_queue = "SYSTEM.CHANNEL.INITQ";
inline constexpr std::string_view default_model = "SYSTEM.DEFAULT.MODEL.QUEUE";
inline constexpr std::string_view statistics_queue = "SYSTEM.ADMIN.STATISTICS.QUEUE";
inline constexpr std::string_view system_topics = "$SYS/MQ";
inline constexpr std::string_view q_mgr_events = "SYSTEM.ADMIN.QMGR.EVENT";
inline constexpr std::string_view performance_events = "SYSTEM.ADMIN.PERFM.EVENT";
inline constexpr std::string_view channel_events = "SYSTEM.ADMIN.CHANNEL.EVENT";
inline constexpr std::string_view configuration_events = "SYSTEM.ADMIN.CONFIG.EVENT";
inline constexpr std::string_view command_events = "SYSTEM.ADMIN.COMMAND.EVENT";
inline constexpr std::string_view event_queues[] = {q_mgr_events, performance_events, channel_events,
                                                    configuration_events, command_events};
}  // namespace names

enum class QueueType { local = 1, model = 2, alias = 3, remote = 6 };
enum class Lifetime { predefined = 1, permanent_dynamic = 2, temporary_dynamic = 3 };
enum class InputMode { none = 0, as_defined = 1, shared = 2, exclusive = 4 };
enum class TriggerType { none = 0, first = 1, every = 2, depth = 3 };
enum class PropertyControl { compat = 0, none = 1, all = 2, force = 3, v6_compat = 4 };
enum class TargetType { queue = 1, topic = 8 };
enum class PutResponse { as_parent = 0, sync = 1, async = 2 };
enum class ReadAhead { no = 0, yes = 1, disabled = 2 };
enum class NpmClass { normal = 0, high = 10 };  // Whether non-persistent messages outlast a clean stop.
// Whether figures are shown or written. `none` is the queue manager's, and overrules its objects. All the rest are on.
enum class Monitoring { as_q_mgr = -3, none = -1, off = 0, on = 1, low = 17, medium = 33, high = 65 };
[[nodiscard]] constexpr Monitoring in_effect(Monitoring of_object, Monitoring of_q_mgr) {
  if (of_q_mgr == Monitoring::none) return Monitoring::off;
  return of_object == Monitoring::as_q_mgr ? of_q_mgr : of_object;
}
enum class Disposition { q_mgr = 0, shared = 2 };
enum class ServiceEvent { none = 0, high = 1, ok = 2 };

// The performance events that a queue may raise next. Each switches itself off, and its opposite on.
struct ArmedEvents {
  bool depth_high = false, depth_low = false, full = true;
  ServiceEvent service = ServiceEvent::none;
};

struct QueueDefinition {
  std::string name, description;
  QueueType type = QueueType::local;
  std::uint64_t number = 0;  // By which stored entries name the queue, so that a namesake never inherits them.
  bool put_inhibited = false, get_inhibited = false;
  std::int32_t default_priority = 0;
  bool default_persistent = false;
  PropertyControl property_control = PropertyControl::compat;
  PutResponse default_response = PutResponse::sync;
  ReadAhead default_read_ahead = ReadAhead::no;

  Disposition disposition = Disposition::q_mgr;
  Lifetime lifetime = Lifetime::predefined;
  std::int32_t max_depth = 5000, max_message_length = default_max_message_length;
  bool shareable = true;
  InputMode default_input = InputMode::shared;
  bool fifo = false, strict_order = false, transmission = false;
  bool harden_backout = false;
  bool partner_takes_lists = false;  // It may be sent one message for each destination all the same, and always is.
  NpmClass npm_class = NpmClass::normal;
  std::int32_t backout_threshold = 0;
  std::string backout_queue;
  std::int32_t retention_hours = greatest_count;

  bool triggering = false;
  TriggerType trigger_type = TriggerType::first;
  std::int32_t trigger_depth = 1, trigger_priority = 0;
  std::string trigger_data, process, initiation_queue;

  ArmedEvents armed;
  std::int32_t depth_high_percent = 80, depth_low_percent = 20;  // Of max_depth.
  std::int32_t service_interval_ms = greatest_count;
  Monitoring monitoring = Monitoring::as_q_mgr, statistics = Monitoring::as_q_mgr;

  std::string target;
  TargetType target_type = TargetType::queue;
  std::string remote_name, remote_q_mgr, transmission_queue;

  std::string creator;  // Of a dynamic queue.
  WallTime created{}, altered{};

  // Filled in by Queue::describe().
  std::int32_t depth = 0, input_handles = 0, output_handles = 0;

  [[nodiscard]] bool is_dynamic() const { return type == QueueType::local && lifetime != Lifetime::predefined; }
};

enum class Gate { as_parent = 0, disabled = 1, enabled = 2 };
enum class Durability { as_parent = 0, allowed = 1, inhibited = 2 };
// Which subscribers must get a publication for any to get it.
enum class MustReach { as_parent = 0, all = 1, all_durable = 2, all_available = 3 };
enum class Scope { all = 0, as_parent = 1, q_mgr = 4 };
enum class ProxySubscription { force = 1, first_use = 2 };
enum class WildcardRule { block = 1, pass_through = 2 };

// The attributes that a topic takes from its nearest ancestor that sets them. As constructed, none is set.
struct TopicPolicy {
  static constexpr std::int32_t priority_as_parent = -2;

  std::int32_t default_priority = priority_as_parent;
  Persistence default_persistence = Persistence::as_parent;
  Gate publishing = Gate::as_parent, subscribing = Gate::as_parent, dead_lettering = Gate::as_parent;
  Durability durability = Durability::as_parent;
  MustReach persistent_delivery = MustReach::as_parent, non_persistent_delivery = MustReach::as_parent;
  Scope pub_scope = Scope::as_parent, sub_scope = Scope::as_parent;
  PutResponse default_response = PutResponse::as_parent;
};

struct TopicDefinition : TopicPolicy {
  std::string name, description, topic_string;
  std::string durable_model, non_durable_model;  // Inherited when empty.
  WildcardRule wildcard = WildcardRule::pass_through;
  std::string cluster;
  ProxySubscription proxy = ProxySubscription::first_use;
  WallTime altered{};
};

struct NamelistDefinition {
  std::string name, description;
  std::vector<std::string> names;
  WallTime altered{};
};

struct ProcessDefinition {
  static constexpr std::int32_t unix_program = 6;

  std::string name, description;
  std::int32_t appl_type = unix_program;
  std::string appl_id, env_data, user_data;
  WallTime altered{};
};

enum class ChannelType { sender = 1, server = 2, receiver = 3, requester = 4, server_connection = 7 };
enum class PasswordCheck { if_given = 0, none = 1 };
enum class PutAuthority { of_channel = 1, of_message = 2 };
enum class MessageSpeed { normal = 1, fast = 2 };

// The channel from which a new one of that type takes its attributes.
[[nodiscard]] constexpr std::string_view defaults_of(ChannelType type) {
  constexpr std::string_view of_message_channels[] = {"SYSTEM.DEF.SENDER", "SYSTEM.DEF.SERVER", "SYSTEM.DEF.RECEIVER",
                                                      "SYSTEM.DEF.REQUESTER"};
  return type == ChannelType::server_connection ? names::default_channel
                                                : of_message_channels[static_cast<std::size_t>(type) - 1];
}

struct ChannelDefinition {
  std::string name, description;
  ChannelType type = ChannelType::server_connection;
  std::int32_t max_message_length = greatest_message_length;
  std::int32_t heartbeat_seconds = 300;
  std::int32_t conversations = 10;                                                         // That may share a socket.
  std::int32_t max_instances = greatest_count, max_instances_per_client = greatest_count;  // In sockets.
  std::int32_t idle_seconds = 0;                 // After which a socket is closed; 0 for never.
  std::vector<std::string> compression{"NONE"};  // The methods that a client may choose for message data.
  Monitoring monitoring = Monitoring::as_q_mgr, statistics = Monitoring::as_q_mgr;

  std::string mca_user;                // For clients that prove no identity.
  std::vector<std::string> addresses;  // That may connect; empty for all.
  PasswordCheck password_check = PasswordCheck::if_given;
  std::string cipher_spec;  // Unless it is empty, TLS is required.
  bool certificate_optional = false;
  std::string peer_name;  // That the client's certificate must match, if TLS is required.
  // False in a record of the first release, in which a peer name by itself required TLS. Set by DEFINE and ALTER.
  bool peer_name_needs_cipher = false;

  // Of a message channel, which joins two queue managers.
  std::string connection_names, local_address, transmission_queue;
  std::int32_t batch_size = 50, batch_limit_kb = 5000, batch_interval_ms = 0, batch_heartbeat_ms = 0;
  std::int32_t sequence_wrap = greatest_count;
  std::int32_t short_retries = 10, short_retry_seconds = 60, long_retries = greatest_count, long_retry_seconds = 1200;
  std::int32_t put_retries = 10, put_retry_ms = 1000;
  bool converts = false;
  bool records_segments = false;
  PropertyControl property_control = PropertyControl::compat;
  MessageSpeed non_persistent_speed = MessageSpeed::fast;
  PutAuthority put_authority = PutAuthority::of_channel;
  Gate dead_lettering = Gate::enabled;
  WallTime altered{};

  [[nodiscard]] bool is_message_channel() const { return type != ChannelType::server_connection; }
  [[nodiscard]] bool sends() const { return type == ChannelType::sender || type == ChannelType::server; }
};

enum class PubSubMode { disabled = 0, compat = 1, enabled = 2 };
enum class Undelivered { normal = 0, safe = 1, discard = 2, keep = 3 };
enum class ChannelEvents { disabled = 0, enabled = 1, exception = 2 };
enum class CommandEvents { disabled = 0, enabled = 1, no_display = 3 };

struct QueueManagerDefinition {
  std::string name, description, identifier;
  std::string dead_letter_queue{names::dead_letter_queue}, default_transmission_queue;
  std::int32_t ccsid = 1208;
  std::int32_t max_message_length = default_max_message_length;
  std::int32_t max_handles = 256, max_uncommitted = 10'000;
  std::int32_t trigger_interval_ms = greatest_count;
  std::int32_t mark_interval_ms = 5000;  // -1 for no limit.
  std::int32_t tree_life_seconds = 1800;
  PubSubMode pubsub_mode = PubSubMode::enabled;
  std::int32_t command_retries = 5;
  Undelivered non_persistent_input = Undelivered::discard, non_persistent_response = Undelivered::normal;
  bool syncpoint_only_if_persistent = true;
  bool authority_events = false, inhibit_events = false, local_events = false, remote_events = false;
  bool start_stop_events = true, performance_events = false, tls_events = false, configuration_events = false;
  ChannelEvents channel_events = ChannelEvents::disabled;
  CommandEvents command_events = CommandEvents::disabled;
  Monitoring queue_monitoring = Monitoring::high, channel_monitoring = Monitoring::off;
  Monitoring queue_statistics = Monitoring::off, channel_statistics = Monitoring::off;
  bool mqi_statistics = false;
  std::int32_t statistics_seconds = 1800;
  bool applies_channel_rules = true;
  std::string name_in_ids;  // Its first name, if it has been renamed: applications keep the ids of subscriptions.
  std::string parent;
  std::vector<std::string> clusters;  // Besides those that its own topics name.
  std::string group;                  // Its queue sharing group in this run, and all who have been members.
  std::vector<std::string> group_members;
  WallTime altered{};
};

enum class Wildcards : std::int8_t { characters = 1, levels = 2 };
enum class SubscriptionType { api = 1, admin = 2 };
enum class DestinationClass { managed = 1, provided = 2 };
enum class Durable { yes = 1, no = 2 };
enum class Publications { on_request = 1, all = 2 };
enum class SubscriptionScope { q_mgr = 1, all = 2 };
enum class Owner { fixed_user = 1, any_user = 2 };

// What the subscriptions of one subscriber mostly have in common. The broker holds each different one once.
struct SubscriptionTerms : Style {
  static constexpr std::int32_t priority_as_published = -3;

  SubscriptionType type = SubscriptionType::admin;
  Durable durable = Durable::yes;
  std::int32_t expiry_tenths = -1;  // As it was asked for.

  std::string topic_object;
  std::string stream;  // If set, commands on other streams never match.
  std::string selector;
  std::int32_t level = 1;
  Publications publications = Publications::all;
  SubscriptionScope scope = SubscriptionScope::all;

  DestinationClass destination_class = DestinationClass::provided;
  std::string destination, destination_q_mgr;
  bool passes_correl_id = false;  // Publications keep their publisher's CorrelId.
  bool is_proxy = false;          // It stands for the subscribers of another queue manager.
  bool grouped = false;           // Grouped subscriptions with one destination and CorrelId get one copy between them.
  std::int32_t priority = priority_as_published;
  Persistence persistence = Persistence::as_parent;  // That is, as published.

  Owner owner = Owner::any_user;
  std::vector<std::string> members;  // The identity set of queued publish/subscribe,
  bool locked = false;               // and whether its one member joined exclusively.
  std::int32_t registration_options = 0;

  friend std::strong_ordering operator<=>(const SubscriptionTerms&, const SubscriptionTerms&) = default;
};

// What sets one apart from the others.
struct SubscriptionParticulars {
  std::string name;          // May be empty.
  std::string topic_string;  // Whole: the object's, stream's or subscription point's string comes first.
  CorrelId correl_id;        // If empty, publications carry the subscription's id, unless it passes theirs on.
  std::uint64_t number = 0;
  WallTime expires = never, created{}, altered{};
  std::int32_t prefix_size = 0;  // So many bytes of the topic are hidden from a queued subscriber, and are plain.
  Wildcards wildcards = Wildcards::levels;
};

[[nodiscard]] inline bool sends_own_id(const SubscriptionParticulars& subscription, const SubscriptionTerms& terms) {
  return subscription.correl_id.empty() && !terms.passes_correl_id;
}

struct SubscriptionDefinition : SubscriptionTerms, SubscriptionParticulars {
  std::string id;  // Made from the number, by Catalog::describe().

  [[nodiscard]] bool sends_own_id() const { return broker::sends_own_id(*this, *this); }
};

// In the order of Definition's alternatives. Each kind has its own names. Authority records store these numbers.
enum class Kind : std::size_t {
  queue,
  topic,
  namelist,
  process,
  channel,
  queue_manager,
  subscription,
  user,
  authority,
  link,
  channel_rule,
  mediation
};

struct UserDefinition {
  std::string name, description;
  std::vector<std::string> groups;
  std::string password_hash;
  std::string peer_name;  // A client certificate that matches this is the user's.
  WallTime altered{};
};

enum class EntityType { principal = 1, group = 2 };

struct AuthorityDefinition {
  std::string name;  // See key_of().
  Kind kind = Kind::queue;
  std::string profile, entity;
  EntityType entity_type = EntityType::group;
  Rights rights = 0;
  WallTime altered{};
};

// A client connection to another queue manager, which moves messages both ways.
struct LinkDefinition {
  std::string name, description;
  bool enabled = true;
  std::string connection_names, channel{names::default_channel}, remote_q_mgr;
  std::string user, password_file;
  bool tls = false;
  std::string authorities_file, certificate_file, key_file, cipher_spec;
  std::vector<std::string> inbound_queues;         // There; each is emptied into its namesake here.
  std::string transmission_queue;                  // Here; it is emptied into the queues there.
  std::vector<std::string> topics;                 // Patterns; what is published on them at either end crosses.
  std::string topic_queue = "PSGATE.LINK.TOPICS";  // There; its publications wait on it.
  std::string sync_queue = "PSGATE.LINK.SYNC";
  std::string mca_user;  // Whose authority the inbound messages have.
  std::int32_t batch_size = 50;
  WallTime altered{};

  friend bool operator==(const LinkDefinition&, const LinkDefinition&) = default;
};

enum class RuleType { block_user = 1, block_address, peer_map, address_map, user_map, q_mgr_map };
enum class UserSource { map = 0, no_access = 1, channel = 2 };
enum class PasswordDemand { of_administrators = 2, of_all = 3, as_q_mgr = 4 };

// A channel authentication record: CHLAUTH.
struct ChannelRuleDefinition {
  std::string name;  // Made of the profile, the type and what is matched.
  std::string profile, description;
  RuleType type = RuleType::address_map;
  std::string address, client_user, q_mgr, peer_name, issuer;  // What a mapping rule matches. Empty for any.
  std::vector<std::string> addresses, users;                   // What a blocking rule lists.
  UserSource source = UserSource::map;
  std::string mca_user;
  PasswordDemand password_demand = PasswordDemand::as_q_mgr;
  bool only_warns = false;
  WallTime altered{};
};

// Takes messages from a queue or a topic, reworks them, and sends them on.
struct MediationDefinition {
  std::string name, description;
  bool enabled = true;
  std::string source, target;
  std::vector<std::string> topics;  // One for each of those two that is empty, in that order.
  std::string selector;
  SubscriptionScope scope = SubscriptionScope::all;  // Of its subscription, if it has one.
  std::vector<std::string> steps;
  bool strict_order = false;
  std::int32_t concurrency = 16;
  std::int32_t retries = 3, retry_interval_ms = 1000;
  std::string exception_queue;  // Empty for the dead-letter queue.
  std::string mca_user;         // Whose authority it has.
  WallTime altered{};

  friend bool operator==(const MediationDefinition&, const MediationDefinition&) = default;
};

using Definition = std::variant<QueueDefinition, TopicDefinition, NamelistDefinition, ProcessDefinition,
                                ChannelDefinition, QueueManagerDefinition, SubscriptionDefinition, UserDefinition,
                                AuthorityDefinition, LinkDefinition, ChannelRuleDefinition, MediationDefinition>;

[[nodiscard]] inline Kind kind_of(const Definition& definition) { return static_cast<Kind>(definition.index()); }
[[nodiscard]] inline const std::string& name_of(const Definition& definition) {
  return std::visit([](const auto& object) -> const std::string& { return object.name; }, definition);
}

}  // namespace psgate::broker
