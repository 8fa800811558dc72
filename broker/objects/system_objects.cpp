#include "broker/objects/system_objects.hpp"

namespace psgate::broker {
namespace {

constexpr const char* default_sub_point = "SYSTEM.BROKER.DEFAULT.SUBPOINT";
constexpr const char* durable_model = "SYSTEM.DURABLE.MODEL.QUEUE";
constexpr const char* non_durable_model = "SYSTEM.NDURABLE.MODEL.QUEUE";

// Queues that the gateway fills or empties must not be what limits a message.
QueueDefinition unlimited(QueueDefinition queue) {
  queue.max_depth = greatest_count;
  queue.max_message_length = greatest_message_length;
  return queue;
}

QueueDefinition persistent(std::string_view name, std::int32_t max_depth = 5000) {
  return {.name = std::string(name), .default_persistent = true, .max_depth = max_depth};
}

QueueDefinition for_events(std::string_view name) { return {.name = std::string(name), .max_depth = 3000}; }

QueueDefinition model(std::string_view name, Lifetime lifetime, InputMode input = InputMode::shared) {
  return {.name = std::string(name), .type = QueueType::model, .lifetime = lifetime, .default_input = input};
}

TopicDefinition topic(std::string_view name, std::string_view topic_string = {}) {
  TopicDefinition definition;
  definition.name = name;
  definition.topic_string = topic_string;
  if (!topic_string.empty()) definition.wildcard = WildcardRule::block;
  return definition;
}

ChannelDefinition message_channel(ChannelType type) {
  ChannelDefinition channel{
      .name = std::string(defaults_of(type)), .type = type, .max_message_length = default_max_message_length};
  if (channel.sends()) channel.idle_seconds = 6000;
  return channel;
}

TopicDefinition base_topic() {
  TopicDefinition base = topic(names::base_topic);
  static_cast<TopicPolicy&>(base) = {.default_priority = 0,
                                     .default_persistence = Persistence::no,
                                     .publishing = Gate::enabled,
                                     .subscribing = Gate::enabled,
                                     // MQ has YES, but comes with no DEADQ. Either way PMSGDLV decides.
                                     .dead_lettering = Gate::disabled,
                                     .durability = Durability::allowed,
                                     .persistent_delivery = MustReach::all_durable,
                                     .non_persistent_delivery = MustReach::all_available,
                                     .pub_scope = Scope::all,
                                     .sub_scope = Scope::all,
                                     .default_response = PutResponse::sync};
  base.durable_model = durable_model;
  base.non_durable_model = non_durable_model;
  return base;
}

}  // namespace

std::vector<Definition> system_objects() {
  constexpr std::int32_t jms_depth = 100'000;
  QueueDefinition jms_admin = persistent("SYSTEM.JMS.ADMIN.QUEUE");
  jms_admin.shareable = false;
  return {
      QueueDefinition{.name = "SYSTEM.DEFAULT.LOCAL.QUEUE"},
      QueueDefinition{.name = "SYSTEM.DEFAULT.ALIAS.QUEUE", .type = QueueType::alias},
      QueueDefinition{.name = "SYSTEM.DEFAULT.REMOTE.QUEUE", .type = QueueType::remote},
      QueueDefinition{.name = "SYSTEM.DEFAULT.INITIATION.QUEUE"},
      QueueDefinition{.name = std::string(names::channel_initiation_queue), .max_depth = 1000},
      model(names::default_model, Lifetime::temporary_dynamic, InputMode::exclusive),
      unlimited({.name = std::string(names::dead_letter_queue)}),
      unlimited({.name = std::string(names::delay_queue)}),
      unlimited(model(durable_model, Lifetime::permanent_dynamic)),
      unlimited(model(non_durable_model, Lifetime::permanent_dynamic)),

      QueueDefinition{.name = std::string(names::admin_queue), .max_depth = 3000},
      model(names::admin_reply_model, Lifetime::temporary_dynamic, InputMode::exclusive),

      for_events(names::q_mgr_events),
      for_events(names::performance_events),
      for_events(names::channel_events),
      for_events(names::configuration_events),
      for_events(names::command_events),
      for_events(names::statistics_queue),
      unlimited(model("SYSTEM.MQEXPLORER.REPLY.MODEL", Lifetime::temporary_dynamic)),

      unlimited(persistent(names::control_queue)),
      unlimited(persistent(names::default_stream)),
      unlimited(persistent(names::admin_stream)),

      jms_admin,
      persistent("SYSTEM.JMS.PS.STATUS.QUEUE"),
      persistent("SYSTEM.JMS.REPORT.QUEUE"),
      persistent("SYSTEM.JMS.ND.SUBSCRIBER.QUEUE", jms_depth),
      persistent("SYSTEM.JMS.ND.CC.SUBSCRIBER.QUEUE", jms_depth),
      persistent("SYSTEM.JMS.D.SUBSCRIBER.QUEUE", jms_depth),
      persistent("SYSTEM.JMS.D.CC.SUBSCRIBER.QUEUE", jms_depth),
      model("SYSTEM.JMS.MODEL.QUEUE", Lifetime::permanent_dynamic),
      model("SYSTEM.JMS.TEMPQ.MODEL", Lifetime::temporary_dynamic),

      base_topic(),
      topic("SYSTEM.DEFAULT.TOPIC"),
      topic(names::default_stream),
      topic(default_sub_point),
      topic(names::admin_stream, names::admin_stream),
      topic("SYSTEM.ADMIN.TOPIC", names::system_topics),

      NamelistDefinition{.name = "SYSTEM.DEFAULT.NAMELIST"},
      NamelistDefinition{.name = std::string(names::stream_list),
                         .names = {std::string(names::default_stream), std::string(names::admin_stream)}},
      NamelistDefinition{.name = std::string(names::sub_point_list), .names = {default_sub_point}},
      ProcessDefinition{.name = "SYSTEM.DEFAULT.PROCESS"},
      ChannelDefinition{.name = std::string(names::default_channel)},
      message_channel(ChannelType::sender),
      message_channel(ChannelType::server),
      message_channel(ChannelType::receiver),
      message_channel(ChannelType::requester),
  };
}

}  // namespace psgate::broker
