#include "gateway/migration/live.hpp"

#include <algorithm>

#include "broker/objects/definitions.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/migration/registrations.hpp"
#include "gateway/migration/retained.hpp"
#include "gateway/survey/survey.hpp"

namespace psgate::gateway::migration {
namespace {

using client::PcfResponse;
using codec::PcfParameter;

constexpr std::int32_t mqcmd_inquire_q = 13, mqcmd_inquire_q_status = 41, mqcmd_inquire_topic_status = 183;
constexpr std::int32_t mqca_q_name = 2016, mqca_topic_string = 2094, mqia_q_type = 20, mqia_definition_type = 7;
constexpr std::int32_t mqia_current_q_depth = 3, mqia_max_q_depth = 15, mqia_max_msg_length = 13;
constexpr std::int32_t mqia_open_input_count = 17, mqia_open_output_count = 18, mqia_trigger_control = 24;
constexpr std::int32_t mqia_inhibit_get = 9, mqia_inhibit_put = 10;
constexpr std::int32_t mqiacf_uncommitted_msgs = 1027, mqiacf_retained_publication = 1300;
constexpr std::int32_t mqcmd_inquire_channel_status = 42, mqcach_channel_name = 3501, mqiach_channel_status = 1527;
constexpr std::int32_t mqchs_stopped = 6, mqcmd_inquire_q_mgr = 2, mqca_qsg_name = 2040;

PcfParameter named(std::int32_t id, std::string name) {
  return PcfParameter::of(id, std::move(name), codec::ccsids::utf8);
}

bool is(const survey::Object& object, std::string_view keyword, auto value) {
  return object.number(keyword) == static_cast<std::int64_t>(value);
}

Result<Definition> definition_in(std::string_view command, std::string_view more = {}) {
  const auto statements = admin::split(command);
  if (statements.size() != 1) return refuse("a line break in one of its values cannot be written in MQSC");
  return Definition::parse(statements.front().text + std::string(more));
}

// Those by which a queue manager talks to others, and the default for new ones.
bool is_internal_subscription(const survey::Object& subscription) {
  constexpr int proxy = 3;
  return is(subscription, "SUBTYPE", proxy) || subscription.name == "SYSTEM.DEFAULT.SUB" ||
         subscription.text("DEST").starts_with("SYSTEM.BROKER.INTER.BROKER.");
}

Status add_subscription(const survey::Object& object, Inventory& inventory, std::vector<SubscriptionRow>& rows) {
  if (is_internal_subscription(object)) return {};
  if (object.name.starts_with(broker::names::mediation_subscription_prefix)) {
    inventory.mediations_queues.insert(object.text("DEST"));
    return {};
  }
  PSGATE_TRY(const Definition plain, definition_in(object.command));
  const std::string q_mgr = object.text("DESTQMGR") == inventory.q_mgr ? "" : object.text("DESTQMGR");
  PSGATE_TRY(Definition whole,
             Definition::parse(fmt::format("{} DEST({}) DESTQMGR({})", plain.without({"DEST", "DESTQMGR", "REPLACE"}),
                                           admin::quote(object.text("DEST")), admin::quote(q_mgr))));
  if (is_subscription_of_link(whole)) return {};
  if (is(object, "SUBTYPE", broker::SubscriptionType::api) && !is_managed(whole)) {
    rows.push_back({std::move(whole), codec::to_hex(object.text("SUBID"))});
  } else {
    inventory.subscriptions.push_back(std::move(whole));
  }
  return {};
}

Status add_object(const survey::Object& object, Inventory& inventory) {
  const bool is_dynamic = object.type == "QLOCAL" && is(object, "DEFTYPE", broker::Lifetime::permanent_dynamic);
  const bool is_queue = object.type == "QLOCAL" || object.type == "QMODEL";
  for (const std::string_view start : {"SYSTEM.MANAGED.", "SYSTEM.LINK.", "PSGATE.MIGRATE."}) {
    if (is_queue && object.name.starts_with(start)) return {};
  }
  PSGATE_TRY(Definition definition, definition_in(object.command, is_dynamic ? " DEFTYPE(PERMDYN)" : ""));
  if (object.name == broker::names::stream_list) {
    for (std::string& stream : definition.values("NAMES")) inventory.streams.insert(std::move(stream));
  }
  inventory.objects.push_back(std::move(definition));
  return {};
}

// A survey keeps apart the settings that would refuse a subscription. Here they are lifted at the target instead.
Status merge_closing(const std::string& command, Definitions& objects) {
  PSGATE_TRY(const Definition closing, Definition::parse(command));
  const auto object = std::ranges::find(objects, closing.key(), &Definition::key);
  for (const std::string_view gate : {"PSMODE", "SUB", "DURSUB"}) {
    if (object == objects.end() || !closing.has(gate)) continue;
    PSGATE_TRY(*object, Definition::parse(fmt::format("{} {}", object->without({gate}), closing.clause(gate))));
  }
  return {};
}

}  // namespace

const Definition* settings_of(const Inventory& inventory) {
  const auto found = std::ranges::find(inventory.objects, "QMGR", &Definition::type);
  return found != inventory.objects.end() ? &*found : nullptr;
}

bool runs_broker(const Inventory& inventory) {
  const auto control = inventory.queues.find(std::string(broker::names::control_queue));
  if (control == inventory.queues.end() || control->second.get_inhibited || control->second.put_inhibited) return false;
  const Definition& settings = *settings_of(inventory);
  return settings.has("PSMODE") ? settings.value("PSMODE") == "ENABLED" : control->second.readers > 0;
}

std::string prefix_of(const Inventory& inventory, const std::string& stream) {
  const auto topic = std::ranges::find_if(
      inventory.objects, [&](const Definition& object) { return object.type() == "TOPIC" && object.name() == stream; });
  const std::string prefix = topic != inventory.objects.end()          ? topic->value("TOPICSTR")
                             : stream == broker::names::default_stream ? ""
                                                                       : stream;
  return prefix.empty() ? "" : prefix + '/';
}

Result<std::unique_ptr<Live>> Live::open(client::Connection& connection, std::string_view role) {
  PSGATE_TRY(client::PcfClient server, client::PcfClient::open(connection));
  PSGATE_TRY(BrokerClient broker, BrokerClient::open(connection));
  return std::unique_ptr<Live>(new Live(connection, role, std::move(server), std::move(broker)));
}

Result<Inventory> Live::take_inventory(Report& report) {
  PSGATE_TRY(const survey::Survey survey, survey::read_definitions(connection_));
  for (const std::string& gap : survey.gaps) report.fault(role_, gap);
  Inventory inventory{.role = role_, .q_mgr = survey.q_mgr};
  std::vector<SubscriptionRow> rows;
  for (const survey::Object& object : survey.objects) {
    PSGATE_CHECK(
        report.bear(fmt::format("{}({})", object.type, admin::quote(object.name)),
                    object.type == "SUB" ? add_subscription(object, inventory, rows) : add_object(object, inventory)));
  }
  if (settings_of(inventory) == nullptr) return refuse("the attributes of {} could not be read", survey.q_mgr);
  for (const std::string& closing : survey.closings) PSGATE_CHECK(merge_closing(closing, inventory.objects));
  PSGATE_TRY(inventory.queues, queues());
  PSGATE_CHECK(inquire(mqcmd_inquire_channel_status, {named(mqcach_channel_name, "*")}, [&](const PcfResponse& status) {
    if (status.integer(mqiach_channel_status) == mqchs_stopped)
      inventory.stopped_channels.insert(status.text(mqcach_channel_name));
  }));
  PSGATE_CHECK(read_registrations(broker_, std::move(rows), inventory, report));
  return inventory;
}

Result<Queues> Live::queues() {
  Queues queues;
  const auto local = static_cast<std::int32_t>(broker::QueueType::local);
  PSGATE_CHECK(inquire(
      mqcmd_inquire_q, {named(mqca_q_name, "*"), PcfParameter::of(mqia_q_type, local)}, [&](const PcfResponse& queue) {
        const auto number = [&](std::int32_t id) { return queue.integer(id).value_or(0); };
        const std::string name = queue.text(mqca_q_name);
        if (number(mqia_definition_type) == static_cast<std::int64_t>(broker::Lifetime::temporary_dynamic) ||
            name.starts_with("PSGATE.MIGRATE.")) {
          return;
        }
        queues[name] = {.depth = static_cast<std::size_t>(number(mqia_current_q_depth)),
                        .max_depth = number(mqia_max_q_depth),
                        .max_length = number(mqia_max_msg_length),
                        .readers = number(mqia_open_input_count),
                        .writers = number(mqia_open_output_count),
                        .get_inhibited = number(mqia_inhibit_get) != 0,
                        .put_inhibited = number(mqia_inhibit_put) != 0,
                        .triggering = number(mqia_trigger_control) != 0};
      }));
  PSGATE_CHECK(inquire(mqcmd_inquire_q_status, {named(mqca_q_name, "*")}, [&](const PcfResponse& status) {
    const auto queue = queues.find(status.text(mqca_q_name));
    if (queue != queues.end()) queue->second.uncommitted = status.integer(mqiacf_uncommitted_msgs).value_or(0) != 0;
  }));
  return queues;
}

Status Live::read_queue(const std::string& name, const Visit& visit) {
  using namespace client::wire::get_options;
  PSGATE_TRY(const client::Queue queue,
             connection_.open_queue({.object_name = name}, client::wire::open_options::browse));
  const client::wire::Gmo gmo{.version = 2,
                              .options = browse_next | (connection_.channel().is_v7() ? properties_force_rfh2 : 0),
                              .match_options = 0};
  Status outcome;
  for (bool wants_more = true; wants_more;) {
    auto message = connection_.get(queue, gmo, {}, connection_.channel().max_message_length());
    if (message && message->warning == Reason::truncated_msg_failed) {
      outcome =
          fail(Reason::data_length_error, "a message on {} is longer than the channel's MAXMSGL; raise that", name);
    } else if (!message && message.error().reason != Reason::no_msg_available) {
      outcome = failure_of(message);
    }
    wants_more = message && outcome && visit(std::move(*message));
  }
  const Status closed = connection_.close(queue);
  return outcome ? closed : outcome;
}

Status Live::read_retained(const Inventory& inventory, Report& report, const Visit& visit) {
  if (!settings_of(inventory)->has("PSMODE")) return read_retained_of_v6(broker_, inventory, report, visit);
  if (settings_of(inventory)->value("PSMODE") == "DISABLED") {
    report.note(role_, "with PSMODE(DISABLED), any retained publications cannot be read");
    return {};
  }
  std::vector<std::string> topics;
  PSGATE_CHECK(inquire(mqcmd_inquire_topic_status, {named(mqca_topic_string, "#")}, [&](const PcfResponse& status) {
    const PcfParameter* topic = status.find(mqca_topic_string);
    if (topic != nullptr && status.integer(mqiacf_retained_publication) == 1) topics.push_back(topic->strings.at(0));
  }));
  return read_retained_on(topics, connection_, broker_, inventory, report, visit);
}

Result<bool> Live::has_queue(const std::string& name) {
  bool is_there = false;
  return inquire(mqcmd_inquire_q, {named(mqca_q_name, name)}, [&](const PcfResponse&) { is_there = true; }).map([&] {
    return is_there;
  });
}

Result<std::string> Live::group() {
  std::string name;
  PSGATE_CHECK(inquire(mqcmd_inquire_q_mgr, {}, [&](const PcfResponse& q_mgr) { name = q_mgr.text(mqca_qsg_name); }));
  return name;
}

Result<bool> Live::is_also(const Live& other) { return has_queue(other.broker_.reply_queue()); }

// Names prove nothing, since a new group may well take those of the one that it replaces.
Result<bool> Live::shares_queues_with(Live& other) {
  PSGATE_TRY(const std::string ours, group());
  if (ours.empty() || other.group() != ours) return false;
  const std::string& unique = broker_.reply_queue();
  const std::string probe = "PSGATE.MIGRATE.PROBE." + unique.substr(unique.size() - 16);
  PSGATE_CHECK(run(fmt::format("DEFINE QLOCAL({}) QSGDISP(SHARED) REPLACE", admin::quote(probe))));
  Result<bool> is_seen = other.has_queue(probe);
  PSGATE_CHECK(run(fmt::format("DELETE QLOCAL({})", admin::quote(probe))));
  return is_seen;
}

// No PCF command knows of them, and any other make of queue manager refuses this one.
bool Live::has_mediations() { return attempt("DISPLAY MEDIATION(*)").has_value(); }

Result<std::string> Live::attempt(std::string_view mqsc, bool ignore_security) {
  if (!console_) {
    PSGATE_TRY(console_, client::AdminClient::open(connection_));
  }
  std::string printed;
  PSGATE_TRY(auto refusal,
             console_->run(mqsc, ignore_security, [&](std::string_view lines) { printed.append(lines) += '\n'; }));
  if (!refusal) return printed;
  std::string_view cause = admin::without_heading(refusal->detail);
  if (const std::string reason = describe(refusal->reason) + ": "; cause.starts_with(reason))
    cause.remove_prefix(reason.size());
  return fail(refusal->reason, "{}", cause);
}

Status Live::run(std::string_view mqsc) {
  return within(mqsc, attempt(mqsc)).map([](const std::string&) {});
}

Status Live::inquire(std::int32_t command, std::vector<PcfParameter> parameters,
                     const std::function<void(const PcfResponse&)>& visit) {
  constexpr Reason harmless[] = {Reason::unknown_object_name, Reason::cfh_command_error, Reason::q_status_not_found,
                                 Reason::topic_string_not_found, Reason::chl_status_not_found};
  Status outcome;
  PSGATE_CHECK(server_.run(command, std::move(parameters), [&](const PcfResponse& response) {
    if (response.failure == Reason::none && !response.parameters.empty()) visit(response);
    if (response.failure != Reason::none && std::ranges::count(harmless, response.failure) == 0) {
      outcome = fail(response.failure, "{} refused PCF command {}", connection_.channel().q_mgr(), command);
    }
  }));
  return outcome;
}

}  // namespace psgate::gateway::migration
