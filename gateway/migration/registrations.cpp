#include "gateway/migration/registrations.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "broker/objects/definitions.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/migration/live.hpp"

namespace psgate::gateway::migration {
namespace {

namespace reg = codec::reg_options;
using admin::quote;

constexpr std::int32_t mqiacf_appl_count = 1089, mqiacf_anonymous_count = 1090, mqiacf_reg_reg_options = 1091;
constexpr std::int32_t mqcacf_supported_stream_name = 3036, mqcacf_reg_topic = 3037, mqcacf_reg_user_id = 3039;
constexpr std::int32_t mqcacf_reg_q_mgr_name = 3042, mqcacf_reg_q_name = 3043, mqcacf_reg_correl_id = 3044;
constexpr std::int32_t mqcacf_reg_sub_name = 3053, mqcacf_reg_sub_identity = 3055, mqcacf_reg_sub_user_data = 3057;

struct Registered {
  std::string stream, topic, q_mgr, queue, correl_id, user, name, user_data;
  std::optional<std::int64_t> options;
  std::vector<std::string> members;
};

bool is_no_id(std::string_view hex) { return hex.find_first_not_of('0') == std::string_view::npos; }

// Gives each parameter's id, text and number.
using VisitParameter = std::function<void(std::int32_t, std::string, std::int64_t)>;

Status read_metatopic(BrokerClient& broker, const std::string& stream, const std::string& name,
                      const VisitParameter& visit) {
  Status read;
  PSGATE_CHECK(broker.fetch(stream, codec::escape_topic(name), [&](const Message& message) {
    auto pcf = codec::read_pcf(message.data, message.md.next.coding);
    read = pcf.and_then([&](codec::Pcf& it) { return convert_parameters(it.parameters, message.md.next.coding, {}); });
    for (codec::PcfParameter& parameter : read ? std::span(pcf->parameters) : std::span<codec::PcfParameter>()) {
      visit(parameter.id, parameter.strings.empty() ? "" : std::move(parameter.strings.front()),
            parameter.integers.empty() ? 0 : parameter.integers.front());
    }
    return true;
  }));
  return read;
}

// Each registration starts with its queue manager.
void add_parameter(std::vector<Registered>& found, const Registered& blank, std::int32_t id, std::string text,
                   std::int64_t number) {
  if (id == mqcacf_reg_q_mgr_name) found.push_back(blank);
  if (found.empty()) return;
  Registered& one = found.back();
  if (id == mqcacf_reg_q_mgr_name) one.q_mgr = codec::trim_padding(text);
  if (id == mqcacf_reg_q_name) one.queue = codec::trim_padding(text);
  if (id == mqcacf_reg_correl_id && !is_no_id(text)) one.correl_id = codec::to_hex(codec::from_hex(text).value_or(""));
  if (id == mqcacf_reg_user_id) one.user = codec::trim_padding(text);
  if (id == mqiacf_reg_reg_options) one.options = number;
  if (id == mqcacf_reg_sub_name) one.name = text;
  if (id == mqcacf_reg_sub_user_data) one.user_data = text;
  if (id == mqcacf_reg_sub_identity) one.members.push_back(std::move(text));
}

// A topic at a time, since all at once could overfill the reply queue.
Result<std::vector<Registered>> read_roll(BrokerClient& broker, const std::string& q_mgr, const std::string& stream,
                                          std::string_view who, Report& report) {
  std::vector<std::string> topics;
  std::int64_t expected = who == "Subscribers" ? -1 : 0;  // Less the one that asks.
  PSGATE_CHECK(read_metatopic(broker, stream, fmt::format("MQ/S/{:48}/{}/Topics", q_mgr, who),
                              [&](std::int32_t id, std::string text, std::int64_t number) {
                                if (id == mqcacf_reg_topic) topics.push_back(std::move(text));
                                if (id == mqiacf_appl_count || id == mqiacf_anonymous_count) expected += number;
                              }));
  std::vector<Registered> all;
  for (std::size_t done = 0; const std::string& listed : topics) {
    report.progress("reading registrations", ++done, topics.size());
    const Registered blank{stream, who == "Publishers" ? codec::unescape_topic(listed).value_or(listed) : listed};
    std::vector<Registered> found;
    PSGATE_CHECK(
        within("reading the metatopics under MQ/SA/, which needs altusr",
               read_metatopic(broker, stream, fmt::format("MQ/SA/{:48}/{}/AllIdentities/{}", q_mgr, who, blank.topic),
                              [&](std::int32_t id, std::string text, std::int64_t number) {
                                add_parameter(found, blank, id, std::move(text), number);
                              })));
    std::ranges::move(found, std::back_inserter(all));
  }
  std::erase_if(all, [&](const Registered& one) { return one.queue == broker.reply_queue(); });
  if (std::cmp_less(all.size(), expected)) {
    report.fault(stream, fmt::format("its metatopics count {} registrations under {}, but list only {}", expected, who,
                                     all.size()));
  }
  for (Registered& one : all) {
    if (one.q_mgr == q_mgr) one.q_mgr.clear();
  }
  return all;
}

// The rows, by the address and the CorrelId that they deliver to, and then by their whole topic.
class Rows {
 public:
  explicit Rows(std::vector<SubscriptionRow> rows) {
    for (SubscriptionRow& row : rows) {
      const Definition& one = row.definition;
      Key key{one.value("DEST"), one.value("DESTQMGR"), correl_id_of(row), one.value("TOPICSTR")};
      rows_.emplace(std::move(key), std::move(row));
    }
  }

  // One that asked for none is sent the subscription's own id.
  [[nodiscard]] static std::string correl_id_of(const SubscriptionRow& row) {
    const std::string id = row.definition.value("DESTCORL");
    return id == row.id || is_no_id(id) ? "" : id;
  }

  [[nodiscard]] std::optional<SubscriptionRow> take(const Registered& wanted, const std::string& prefix) {
    const auto first = [&](const std::string& topic, const auto& is_wanted) {
      auto row = rows_.lower_bound({wanted.queue, wanted.q_mgr, wanted.correl_id, topic});
      for (; row != rows_.end(); ++row) {
        const auto& [queue, q_mgr, correl_id, whole] = row->first;
        if (queue != wanted.queue || q_mgr != wanted.q_mgr || correl_id != wanted.correl_id) return rows_.end();
        if (row->second.definition.name() == wanted.name && is_wanted(whole)) break;
      }
      return row;
    };
    const std::string whole = prefix + wanted.topic;
    auto row = first(whole, [&](const std::string& topic) { return topic == whole; });
    // Under a subscription point.
    if (row == rows_.end())
      row = first("", [&](const std::string& topic) { return topic.ends_with('/' + wanted.topic); });
    return row != rows_.end() ? std::optional(std::move(rows_.extract(row).mapped())) : std::nullopt;
  }

  [[nodiscard]] const auto& rest() const { return rows_; }

 private:
  using Key = std::tuple<std::string, std::string, std::string, std::string>;
  std::multimap<Key, SubscriptionRow> rows_;
};

// All that a release without metatopics says of a registration.
Registered inferred_from(const SubscriptionRow& row, const Inventory& inventory) {
  const Definition& shown = row.definition;
  Registered one{.stream = std::string(broker::names::default_stream),
                 .topic = shown.value("TOPICSTR"),
                 .q_mgr = shown.value("DESTQMGR"),
                 .queue = shown.value("DEST"),
                 .correl_id = Rows::correl_id_of(row),
                 .user = shown.value("SUBUSER"),
                 .user_data = shown.value("USERDATA")};
  // Such a queue manager makes up a name for one that has none.
  if (!shown.name().starts_with("MQ") && !shown.name().starts_with(inventory.q_mgr + ':')) one.name = shown.name();
  for (const std::string& stream : shown.value("WSCHEMA") == "CHAR" ? inventory.streams : std::set<std::string>()) {
    const std::string prefix = prefix_of(inventory, stream);
    if (prefix.empty() || !one.topic.starts_with(prefix)) continue;
    one.stream = stream;
    one.topic.erase(0, prefix.size());
    break;
  }
  return one;
}

Result<Definition> statement_of(std::string_view role, const Registered& one, const SubscriptionRow* row,
                                const Inventory& inventory) {
  const bool is_rfh2 = row != nullptr && row->definition.value("WSCHEMA") == "TOPIC";
  std::string text = fmt::format("REGISTER {}({}) DIALECT({})", role, quote(one.topic), is_rfh2 ? "RFH2" : "RFH1");
  const auto add = [&](std::string_view keyword, const std::string& value) {
    if (!value.empty()) text += fmt::format(" {}({})", keyword, quote(value));
  };
  add("STREAM", one.stream);
  add("QNAME", one.queue);
  add("QMNAME", one.q_mgr);
  add("CORRELID", one.correl_id);
  add("USERID", one.user);
  add("SUBNAME", one.name);
  add("USERDATA", one.user_data);
  if (one.options) text += fmt::format(" OPTIONS({})", *one.options);
  std::vector<std::string> members(one.members.size());
  std::ranges::transform(one.members, members.begin(), quote);
  if (!members.empty()) text += fmt::format(" MEMBERS({})", fmt::join(members, ","));
  text.append(" ").append(settings_of(inventory)->clause("CCSID"));
  if (row != nullptr) {
    const std::string whole = row->definition.value("TOPICSTR");
    if (is_rfh2 && whole.size() > one.topic.size())
      add("SUBPOINT", whole.substr(0, whole.size() - one.topic.size() - 1));
    add("FILTER", row->definition.value("SELECTOR"));
    add("SUBID", row->id);
    for (const std::string_view keyword :
         {"PSPROP", "EXPIRY", "PUBACCT", "PUBAPPID", "REQONLY", "SUBSCOPE", "VARUSER"}) {
      text.append(" ").append(row->definition.clause(keyword));
    }
  }
  return Definition::parse(std::move(text));
}

Result<std::set<std::string>> streams_with_metatopics(BrokerClient& broker, const Inventory& inventory) {
  std::set<std::string> streams;
  if (!runs_broker(inventory)) return streams;
  const Status read = read_metatopic(broker, std::string(broker::names::admin_stream),
                                     fmt::format("MQ/{:48}/StreamSupport", inventory.q_mgr),
                                     [&](std::int32_t id, const std::string& text, std::int64_t) {
                                       if (id == mqcacf_supported_stream_name)
                                         streams.emplace(codec::trim_padding(text));
                                     });
  const bool has_none =
      !read && (read.error().reason == Reason::topic_error || read.error().reason == Reason::unknown_stream);
  if (!read && !has_none) return within("reading the metatopics", Result<std::set<std::string>>(failure_of(read)));
  return streams;
}

template <std::size_t Size>
codec::ByteArray<Size> bytes_in(std::string_view hex) {
  codec::ByteArray<Size> bytes{};
  std::ranges::copy(codec::from_hex(hex).value_or("").substr(0, Size), bytes.begin());
  return bytes;
}

std::int32_t options_of(const Definition& registration) {
  const auto option_if = [&](std::string_view keyword, std::string_view value, std::int32_t option) {
    return registration.value(keyword) == value ? option : 0;
  };
  const std::int32_t options =
      codec::parse_number<std::int32_t>(registration.value("OPTIONS"))
          .value_or(option_if("REQONLY", "YES", reg::pub_on_request_only) | option_if("SUBSCOPE", "QMGR", reg::local) |
                    option_if("VARUSER", "ANY", reg::variable_user_id));
  return options | (registration.value("CORRELID").empty() ? 0 : reg::correl_as_id);
}

// With what identifies the registration, and no more.
std::pair<codec::CommandMessage, codec::Md> command_for(const Definition& registration, codec::Verb verb) {
  const auto given = [&](std::string_view keyword) {
    return registration.value(keyword).empty() ? std::nullopt : std::optional(registration.value(keyword));
  };
  const bool is_rfh2 = registration.value("DIALECT") == "RFH2";
  codec::Md md{.correl_id = bytes_in<24>(registration.value("CORRELID")),
               .identity = {user_identifier_of(registration.value("USERID")),
                            bytes_in<32>(registration.value("PUBACCT")), registration.value("PUBAPPID")}};
  codec::Command command{.verb = verb,
                         .topics = {registration.name()},
                         .wildcards = is_rfh2 ? codec::Wildcards::levels : codec::Wildcards::characters,
                         .reg_options = options_of(registration) & (reg::correl_as_id | reg::variable_user_id),
                         .stream = is_rfh2 ? std::nullopt : given("STREAM"),
                         .q_mgr_name = given("QMNAME"),
                         .q_name = given("QNAME"),
                         .sub_name = given("SUBNAME"),
                         .sub_point = given("SUBPOINT"),
                         .filter = given("FILTER")};
  return {codec::CommandMessage{.dialect = is_rfh2 ? codec::Dialect::rfh2 : codec::Dialect::rfh1,
                                .command = std::move(command)},
          std::move(md)};
}

}  // namespace

Status read_registrations(BrokerClient& broker, std::vector<SubscriptionRow> rows, Inventory& inventory,
                          Report& report) {
  PSGATE_TRY(const std::set<std::string> streams, streams_with_metatopics(broker, inventory));
  inventory.streams.insert(streams.begin(), streams.end());
  const auto add = [&](std::string_view role, const Registered& one, const SubscriptionRow* row) -> Status {
    // One on a temporary queue ends with its application.
    const auto is_queue = [&](const Definition& object) {
      return object.type().starts_with('Q') && object.name() == one.queue;
    };
    if (one.q_mgr.empty() && !inventory.queues.contains(one.queue) && std::ranges::none_of(inventory.objects, is_queue))
      return {};
    PSGATE_TRY(Definition statement, statement_of(role, one, row, inventory));
    inventory.registrations.push_back(std::move(statement));
    return {};
  };

  Rows unclaimed(std::move(rows));
  for (const std::string& stream : streams) {
    PSGATE_TRY(const auto subscribers, read_roll(broker, inventory.q_mgr, stream, "Subscribers", report));
    const std::string prefix = prefix_of(inventory, stream);
    for (const Registered& one : subscribers) {
      const auto row = unclaimed.take(one, prefix);
      PSGATE_CHECK(add("SUBSCRIBER", one, row ? &*row : nullptr));
    }
    PSGATE_TRY(const auto publishers, read_roll(broker, inventory.q_mgr, stream, "Publishers", report));
    for (const Registered& one : publishers) PSGATE_CHECK(add("PUBLISHER", one, nullptr));
  }

  std::size_t inferred = 0;
  for (const auto& [key, row] : unclaimed.rest()) {
    const std::string psprop = row.definition.value("PSPROP");
    if (row.definition.name().empty() || (streams.empty() && (psprop == "COMPAT" || psprop == "RFH2"))) {
      PSGATE_CHECK(add("SUBSCRIBER", inferred_from(row, inventory), &row));
      ++inferred;
    } else {
      inventory.subscriptions.push_back(row.definition);
    }
  }
  if (inferred > 0) {
    report.note(inventory.role,
                fmt::format("no metatopics describe {} registration(s), so their joined identities, and "
                            "options that DISPLAY SUB does not show, are not copied",
                            inferred));
  }
  if (!runs_broker(inventory) && !settings_of(inventory)->has("PSMODE") &&
      inventory.queues.contains(std::string(broker::names::control_queue))) {
    report.fault(
        inventory.role,
        "its broker is not running, so its registrations and retained publications cannot be read; run strmqbrk");
  }
  return {};
}

Status register_at(BrokerClient& broker, const Definition& registration, const Options& options) {
  auto [message, md] =
      command_for(registration, is_publisher(registration) ? codec::Verb::reg_pub : codec::Verb::reg_sub);
  codec::Command& command = message.command;
  const std::int32_t wanted = options_of(registration);
  command.reg_options = wanted & ~(reg::locked | reg::any_join | reg::add_name | reg::no_alter | reg::full_response);
  if (is_publisher(registration)) return broker.run(message, md);

  constexpr std::int32_t native =
      std::endian::native == std::endian::little ? codec::encodings::little_endian : codec::encodings::big_endian;
  const auto number = [&](std::string_view keyword) {
    return codec::parse_number<std::int32_t>(registration.value(keyword));
  };
  md.next.coding = {options.header_encoding.value_or(native),
                    options.header_ccsid.value_or(number("CCSID").value_or(codec::ccsids::utf8))};
  md.expiry = number("EXPIRY").value_or(codec::unlimited);
  if (!registration.value("USERDATA").empty()) command.sub_user_data = registration.value("USERDATA");
  // Only a new registration is sent the retained publications. A second command then sets the options exactly.
  const std::int32_t exact = std::exchange(command.reg_options, command.reg_options | reg::new_pubs_only);
  PSGATE_CHECK(broker.run(message, md));
  if (std::exchange(command.reg_options, exact) != exact) PSGATE_CHECK(broker.run(message, md));
  command.reg_options |= (wanted & reg::locked) != 0 ? reg::join_exclusive : reg::join_shared;
  for (const std::string& member : registration.values("MEMBERS")) {
    command.sub_identities = {member};
    PSGATE_CHECK(broker.run(message, md));
  }
  return {};
}

Status deregister_at(BrokerClient& broker, const Definition& registration) {
  auto [message, md] =
      command_for(registration, is_publisher(registration) ? codec::Verb::dereg_pub : codec::Verb::dereg_sub);
  if (is_publisher(registration)) message.command.topics = {codec::escape_topic(registration.name())};
  return broker.run(message, md);
}

std::string subject_of(const Definition& registration) {
  if (registration.verb() != "REGISTER") return registration.object();
  return fmt::format("the {} {} on {}", is_publisher(registration) ? "publisher" : "subscriber",
                     registration.value("QNAME"), codec::quoted(registration.name()));
}

}  // namespace psgate::gateway::migration
