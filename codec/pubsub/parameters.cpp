#include "codec/pubsub/parameters.hpp"

#include <algorithm>

#include "codec/text.hpp"

namespace psgate::codec {
namespace {

constexpr Verb first_verb = Verb::delete_pub;
constexpr std::string_view verb_words[] = {"DeletePub", "DeregPub", "DeregSub", "Publish",
                                           "RegPub",    "RegSub",   "ReqUpdate"};

constexpr unsigned index_of(Verb verb) { return static_cast<unsigned>(verb) - static_cast<unsigned>(first_verb); }
constexpr unsigned on(Verb verb) { return 1U << index_of(verb); }

constexpr unsigned on_all = (1U << std::size(verb_words)) - 1;
constexpr unsigned on_registering = on_all & ~on(Verb::delete_pub);
constexpr unsigned on_subscribing = on(Verb::reg_sub) | on(Verb::dereg_sub) | on(Verb::req_update);
constexpr unsigned in_responses_only = 0;

constexpr OptionWord reg_words[] = {
    {"CorrelAsId", reg_options::correl_as_id},
    {"Anon", reg_options::anonymous, false},
    {"Local", reg_options::local},
    {"DirectReq", reg_options::direct_requests, false},
    {"NewPubsOnly", reg_options::new_pubs_only},
    {"PubOnReqOnly", reg_options::pub_on_request_only},
    {"DeregAll", reg_options::dereg_all},
    {"InclStreamName", reg_options::include_stream_name, false},
    {"InformIfRet", reg_options::inform_if_retained},
    {"DupsOK", reg_options::duplicates_ok},
    {"NonPers", reg_options::non_persistent},
    {"Pers", reg_options::persistent},
    {"PersAsPub", reg_options::persistent_as_publish},
    {"PersAsQueue", reg_options::persistent_as_queue},
    {"AddName", reg_options::add_name},
    {"NoAlter", reg_options::no_alter},
    {"FullResp", reg_options::full_response},
    {"JoinShared", reg_options::join_shared},
    {"JoinExcl", reg_options::join_exclusive},
    {"LeaveOnly", reg_options::leave_only},
    {"VariableUserId", reg_options::variable_user_id},
    {"Locked", reg_options::locked},
};

constexpr OptionWord pub_words[] = {
    {"CorrelAsId", pub_options::correl_as_id},
    {"RetainPub", pub_options::retain},
    {"OtherSubsOnly", pub_options::other_subscribers_only},
    {"NoReg", pub_options::no_registration, false},
    {"IsRetainedPub", pub_options::is_retained},
};

constexpr OptionWord del_words[] = {{"Local", del_options::local}};

using Options = Parameter::Options;
using Name = Parameter::Name;
using Data = Parameter::Data;

// In the order of Param, which is also the order in which they are written.
// clang-format off
constexpr Parameter parameters[] = {
    {Param::reg_options,   "MQPSRegOpts",     "RegOpt",      1081, Options{&Command::reg_options, reg_words, Reason::reg_options_error}, on_registering},
    {Param::pub_options,   "MQPSPubOpts",     "PubOpt",      1082, Options{&Command::pub_options, pub_words, Reason::pub_options_error}, on(Verb::publish)},
    {Param::del_options,   "MQPSDelOpts",     "DelOpt",      1092, Options{&Command::del_options, del_words, Reason::del_options_error}, on(Verb::delete_pub)},
    {Param::stream,        "MQPSStreamName",  "",            3030, Name{&Command::stream},     on_all},
    {Param::topic,         "MQPSTopic",       "Topic",       3031, &Command::topics,           on_all},
    {Param::sub_point,     "",                "SubPoint",    0,    &Command::sub_point,        on_all},
    {Param::filter,        "",                "Filter",      0,    &Command::filter,           on_subscribing},
    {Param::q_mgr_name,    "MQPSQMgrName",    "QMgrName",    2015, Name{&Command::q_mgr_name}, on_registering},
    {Param::q_name,        "MQPSQName",       "QName",       2016, Name{&Command::q_name},     on_registering},
    {Param::sub_name,      "MQPSSubName",     "SubName",     3052, &Command::sub_name,         on_subscribing},
    {Param::sub_identity,  "MQPSSubIdentity", "SubIdentity", 3054, &Command::sub_identities,   on(Verb::reg_sub) | on(Verb::dereg_sub)},
    {Param::sub_user_data, "MQPSSubUserData", "SubUserData", 3056, &Command::sub_user_data,    on(Verb::reg_sub)},
    {Param::correl_id,     "MQPSCorrelId",    "CorrelId",    3033, &Command::correl_id,        in_responses_only},
    {Param::user_id,       "MQPSUserId",      "",            3025, Name{&Command::user_id},    in_responses_only},
    {Param::pub_time,      "MQPSPubTime",     "PubTime",     3034, &Command::pub_time,         on(Verb::publish)},
    {Param::seq_num,       "MQPSSeqNum",      "SeqNum",      1079, &Command::seq_num,          on(Verb::publish)},
    {Param::string_data,   "MQPSStringData",  "",            3035, Data{false},                on(Verb::publish)},
    {Param::int_data,      "MQPSIntData",     "",            1080, Data{true},                 on(Verb::publish)},
};
// clang-format on

// Unrolled, so that each row's key becomes a constant in the code.
template <auto Column, class Key>
[[gnu::flatten]] const Parameter* find_parameter(Key key) {
  if (key == Key()) return nullptr;
#pragma GCC unroll 32
  for (const Parameter& row : parameters) {
    if (key == row.*Column) return &row;
  }
  return nullptr;
}

// "Local" on a Publish is a registration option in RFH1 and PCF, and a publication option in <psc>.
constexpr std::string_view local_word = "Local";

ValueView view_of_value(const Value& value) {
  return std::visit([](const auto& held) { return ValueView(held); }, value);
}

// RFH1 and PCF spell a publisher's topic with escapes, and a Command holds it plain.
bool needs_escapes(const Command& command, std::vector<std::string> Command::* member, Dialect dialect,
                   std::string_view text) {
  return member == &Command::topics && dialect != Dialect::rfh2 && !command.takes_patterns() &&
         has_special_character(text) && !is_metatopic(text);
}

struct Store {
  Command& command;
  const ValueView& value;
  Dialect dialect;

  [[nodiscard]] std::string_view text() const { return std::get<std::string_view>(value); }
  [[nodiscard]] std::optional<std::int32_t> number() const {
    if (const auto* integer = std::get_if<std::int32_t>(&value)) return *integer;
    return parse_number<std::int32_t>(trim_space(text()));
  }
  template <class T>
  static Refusal once(std::optional<T>& slot, auto content) {
    if (slot) return Refusal::repeated;
    slot.emplace(content);
    return Refusal::none;
  }

  [[nodiscard]] bool add_word(const Options& options, std::string_view word) const {
    const auto known = std::ranges::find(options.words, word, &OptionWord::word);
    if (known != options.words.end() && (known->in_psc || dialect != Dialect::rfh2)) {
      command.*options.member |= known->bit;
    } else if (word == local_word && dialect == Dialect::rfh2 && command.verb == Verb::publish) {
      command.reg_options |= reg_options::local;
    } else {
      return word == "None";
    }
    return true;
  }

  Refusal operator()(const Options& options) const {
    if (std::holds_alternative<std::string_view>(value) && add_word(options, trim_space(text()))) return Refusal::none;
    const auto sum = number();
    if (!sum) return Refusal::not_an_option;
    command.*options.member |= *sum;
    return Refusal::none;
  }
  Refusal operator()(Name name) const { return once(command.*name.member, trim_padding(text())); }
  Refusal operator()(std::optional<std::string> Command::* member) const { return once(command.*member, text()); }
  Refusal operator()(std::optional<std::int32_t> Command::* member) const {
    const auto integer = number();
    return integer ? once(command.*member, *integer) : Refusal::not_an_integer;
  }
  Refusal operator()(Data data) const {
    if (data.is_integer && !number()) return Refusal::not_an_integer;
    command.data.push_back(data.is_integer ? Value(*number()) : Value(std::string(text())));
    return Refusal::none;
  }
  Refusal operator()(std::vector<std::string> Command::* member) const {
    if (!needs_escapes(command, member, dialect, text())) {
      (command.*member).emplace_back(text());
      return Refusal::none;
    }
    auto topic = unescape_topic(text());
    if (!topic) return Refusal::bad_topic;
    command.topics.push_back(std::move(*topic));
    return Refusal::none;
  }
};

struct Load {
  const Command& command;
  const Parameter& parameter;
  Dialect dialect;
  const ItemVisitor& visit;

  void operator()(const Options& options) const {
    std::int32_t bits = command.*options.member;
    if (dialect == Dialect::rfh2 && command.verb == Verb::publish && command.has(reg_options::local)) {
      if (parameter.id == Param::reg_options) bits &= ~reg_options::local;
      if (parameter.id == Param::pub_options) visit(parameter, local_word);
    }
    if (bits == 0) return;
    for (const auto& [word, bit, in_psc] : options.words) {
      if ((bits & bit) == 0 || dialect == Dialect::pcf || (dialect == Dialect::rfh2 && !in_psc)) continue;
      visit(parameter, word);
      bits &= ~bit;
    }
    if (bits != 0) visit(parameter, bits);
  }
  void operator()(Name name) const { (*this)(name.member); }
  template <class T>
  void operator()(std::optional<T> Command::* member) const {
    if (command.*member) visit(parameter, *(command.*member));
  }
  void operator()(Data data) const {
    if (data.is_integer) return;  // Both kinds are listed at once, to keep their order.
    for (const Value& value : command.data) {
      const bool is_integer = std::holds_alternative<std::int32_t>(value);
      visit(codec::parameter(is_integer ? Param::int_data : Param::string_data), view_of_value(value));
    }
  }
  void operator()(std::vector<std::string> Command::* member) const {
    for (const std::string& value : command.*member) {
      if (needs_escapes(command, member, dialect, value)) {
        visit(parameter, escape_topic(value));
      } else {
        visit(parameter, value);
      }
    }
  }
};

// Expanded at compile time, so that a parameter that the command lacks costs one test.
template <std::size_t... Row>
[[gnu::flatten]] void load_rows(const Command& command, Dialect dialect, const ItemVisitor& visit,
                                std::index_sequence<Row...> /*all*/) {
  (Load{command, parameters[Row], dialect, visit}(std::get<parameters[Row].slot.index()>(parameters[Row].slot)), ...);
}

}  // namespace

bool Parameter::allowed_on(Verb verb) const { return (verbs & on(verb)) != 0; }

bool Parameter::is_integer() const {
  return std::holds_alternative<Options>(slot) || id == Param::seq_num || id == Param::int_data;
}

const Parameter& parameter(Param id) { return parameters[static_cast<std::size_t>(id)]; }
const Parameter* find_rfh1_parameter(std::string_view name) { return find_parameter<&Parameter::rfh1>(name); }
const Parameter* find_psc_parameter(std::string_view name) { return find_parameter<&Parameter::psc>(name); }
const Parameter* find_pcf_parameter(std::int32_t id) { return find_parameter<&Parameter::pcf>(id); }

std::string_view word_of(Verb verb) { return index_of(verb) < std::size(verb_words) ? verb_words[index_of(verb)] : ""; }

std::optional<Verb> find_verb(std::string_view word) {
  if (word == verb_words[index_of(Verb::publish)]) return Verb::publish;  // By far the commonest.
  const auto* found = std::ranges::find(verb_words, word);
  if (found == std::end(verb_words)) return std::nullopt;
  return static_cast<Verb>(static_cast<std::int32_t>(first_verb) + (found - verb_words));
}

std::string describe_options(Param options, std::int32_t bits) {
  Command command;
  command.*std::get<Options>(parameter(options).slot).member = bits;
  std::string text;
  for (const Item& item : items_of(command, Dialect::rfh1)) text += (text.empty() ? "" : ", ") + text_of(item.value);
  return text;
}

std::string text_of(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text ? *text : std::to_string(std::get<std::int32_t>(value));
}

std::string_view text_of(ValueView value, std::string& room) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return *text;
  room = std::to_string(std::get<std::int32_t>(value));
  return room;
}

Refusal store_value(Command& command, const Parameter& parameter, const ValueView& value, Dialect dialect) {
  return std::visit(Store{command, value, dialect}, parameter.slot);
}

Checked<void> add_item(Command& command, const Item& item, Dialect dialect) {
  const Parameter& known = *item.parameter;
  const auto refuse = [&](Reason reason, std::string_view why) {
    const auto name = dialect == Dialect::rfh1 ? known.rfh1 : known.display_name();
    return fail_on(known.id, item.value, reason, fmt::format("{} {} {}", name, quoted(text_of(item.value)), why));
  };
  switch (store_value(command, known, view_of_value(item.value), dialect)) {
    case Refusal::repeated:
      return refuse(Reason::rfh_duplicate_parm, "repeats a parameter that may come once");
    case Refusal::not_an_option:
      return refuse(std::get<Options>(known.slot).reason, "is not an option; letter case counts");
    case Refusal::not_an_integer:
      return refuse(Reason::rfh_parm_error, "is not a 32-bit integer");
    case Refusal::bad_topic:
      return tl::make_unexpected(unescape_topic(text_of(item.value)).error());
    case Refusal::none:
      break;
  }
  return {};
}

void visit_items(const Command& command, Dialect dialect, const ItemVisitor& visit) {
  load_rows(command, dialect, visit, std::make_index_sequence<std::size(parameters)>());
}

std::vector<Item> items_of(const Command& command, Dialect dialect) {
  constexpr std::size_t usual_command = 4;
  std::vector<Item> items;
  items.reserve(usual_command);
  visit_items(command, dialect, [&](const Parameter& known, const ValueView& value) {
    const auto* text = std::get_if<std::string_view>(&value);
    items.push_back({&known, text ? Value(std::string(*text)) : Value(std::get<std::int32_t>(value))});
  });
  return items;
}

}  // namespace psgate::codec
