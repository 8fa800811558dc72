#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "broker/record.hpp"
#include "broker/selector/subscription_filter.hpp"

namespace psgate::broker {
namespace {

using enum Access;
using namespace syntax;
using Table = std::vector<Attribute>;

Value to_value(Number auto number) { return static_cast<std::int64_t>(number); }
Value to_value(WallTime time) { return time == never ? -1 : time.time_since_epoch().count(); }
Value to_value(const CorrelId& id) { return std::string(id.bytes.begin(), id.bytes.end()); }
Value to_value(const std::string& text) { return text; }
Value to_value(const std::vector<std::string>& names) { return names; }

template <Number T>
void assign(T& member, Value& value) {
  member = static_cast<T>(std::get<std::int64_t>(value));
}
void assign(WallTime& member, Value& value) {
  const std::int64_t milliseconds = std::get<std::int64_t>(value);
  member = milliseconds < 0 ? never : WallTime(Duration(milliseconds));
}
void assign(CorrelId& member, Value& value) {
  member = {};
  std::ranges::copy(std::get<std::string>(value).substr(0, member.bytes.size()), member.bytes.begin());
}
template <class Text>
void assign(Text& member, Value& value) {
  member = std::get<Text>(std::move(value));
}

template <class Object, auto Member>
Attribute row(std::string_view keyword, std::int32_t selector, Syntax syntax, Access access = alterable,
              std::vector<QueueType> queue_types = {}) {
  return {{keyword, selector, std::move(syntax)},
          access,
          std::move(queue_types),
          [](const Definition& definition) { return to_value(std::get<Object>(definition).*Member); },
          [](Definition& definition, Value value) { assign(std::get<Object>(definition).*Member, value); }};
}

// Something that MQ lets applications ask, and that never varies here.
template <std::int64_t Constant>
Attribute constant(std::string_view keyword, std::int32_t selector, Syntax syntax) {
  return {
      {keyword, selector, std::move(syntax)}, status, {}, [](const Definition&) { return Value(Constant); }, nullptr};
}

Attribute blank(std::string_view keyword, std::int32_t selector, Syntax syntax) {
  return {{keyword, selector, std::move(syntax)}, status, {}, [](const Definition&) { return Value(""); }, nullptr};
}

template <class Object, auto Member, bool Date>
Attribute part_of_time(std::string_view keyword, std::int32_t selector) {
  const auto get = [](const Definition& definition) {
    const WallTime time = std::get<Object>(definition).*Member;
    return Value(Date ? date_of(time) : time_of(time));
  };
  return {{keyword, selector, text(Date ? 12 : 8)}, status, {}, get, nullptr};
}

template <class Object>
Table with_dates(Table table) {
  if constexpr (requires { &Object::created; }) {
    table.push_back(row<Object, &Object::created>("CREATED", 0, number(), internal));
    table.push_back(part_of_time<Object, &Object::created, true>("CRDATE", 2004));
    table.push_back(part_of_time<Object, &Object::created, false>("CRTIME", 2005));
  }
  table.push_back(row<Object, &Object::altered>("ALTERED", 0, number(), internal));
  table.push_back(part_of_time<Object, &Object::altered, true>("ALTDATE", 2027));
  table.push_back(part_of_time<Object, &Object::altered, false>("ALTTIME", 2028));
  return table;
}

// A channel that the first release stored with SSLPEER alone must not be open to all after an upgrade. It is given the
// SSLCIPH that says what it required. A record is read in the order of its table, so SSLCIPH has been read by now.
Attribute channel_peer_name(std::string_view keyword, std::int32_t selector, Syntax syntax) {
  Attribute attribute = row<ChannelDefinition, &ChannelDefinition::peer_name>(keyword, selector, std::move(syntax));
  attribute.put = [](Definition& definition, Value value) {
    auto& channel = std::get<ChannelDefinition>(definition);
    assign(channel.peer_name, value);
    if (!channel.peer_name_needs_cipher && !channel.peer_name.empty() && channel.cipher_spec.empty()) {
      channel.cipher_spec = "ANY_TLS12_OR_HIGHER";
    }
  };
  return attribute;
}

Attribute only_for(std::vector<ChannelType> types, Attribute attribute) {
  attribute.channel_types = std::move(types);
  return attribute;
}

template <auto Member>
Attribute armed_event(std::string_view keyword, std::int32_t selector, Syntax syntax) {
  return {
      {keyword, selector, std::move(syntax)},
      alterable,
      {QueueType::local, QueueType::model},
      [](const Definition& definition) { return to_value(std::get<QueueDefinition>(definition).armed.*Member); },
      [](Definition& definition, Value value) { assign(std::get<QueueDefinition>(definition).armed.*Member, value); }};
}

// `other` is QMGR for an object, and NONE for the queue manager.
constexpr Word as_q_mgr{"QMGR", -3}, for_none{"NONE", -1};
Syntax detail_switch(Word other) { return choice({other, {"OFF", 0}, {"LOW", 17}, {"MEDIUM", 33}, {"HIGH", 65}}); }
Syntax plain_switch(Word other) { return choice({other, {"OFF", 0}, {"ON", 1}}); }

// Programs parse VERSION, so it is that of the command level and not psgate's own.
constexpr std::int64_t command_level = 900;
Value version_of_level(const Definition&) {
  return fmt::format("{:02}{:02}{:02}00", command_level / 100, command_level / 10 % 10, command_level % 10);
}

Syntax event_switch() { return choice({{"DISABLED", 0}, {"ENABLED", 1}}); }

// clang-format off
#define ROW(member, ...) row<Object, &Object::member>(__VA_ARGS__)

Table queue_table() {
  using Object = QueueDefinition;
  using enum QueueType;
  const std::vector holding{local, model}, readable{local, model, alias};
  const Syntax inhibit = choice({{"ENABLED", 0}, {"DISABLED", 1}});
  return {
      ROW(name,               "QUEUE",     2016, name(), read_only),
      ROW(type,               "TYPE",      20,   choice({{"QLOCAL", 1}, {"QMODEL", 2}, {"QALIAS", 3}, {"QREMOTE", 6}}), read_only),
      ROW(number,             "NUMBER",    0,    number(), internal),
      ROW(description,        "DESCR",     2013, text(64)),
      ROW(put_inhibited,      "PUT",       10,   inhibit),
      ROW(get_inhibited,      "GET",       9,    inhibit, alterable, readable),
      ROW(default_priority,   "DEFPRTY",   6,    number(0, highest_priority)),
      ROW(default_persistent, "DEFPSIST",  5,    no_yes()),
      ROW(property_control,   "PROPCTL",   190,  choice({{"COMPAT", 0}, {"NONE", 1}, {"ALL", 2}, {"FORCE", 3}, {"V6COMPAT", 4}}), alterable, readable),
      ROW(default_response,   "DEFPRESP",  184,  choice({{"SYNC", 1}, {"ASYNC", 2}})),
      ROW(default_read_ahead, "DEFREADA",  188,  choice({{"NO", 0}, {"YES", 1}, {"DISABLED", 2}}), alterable, readable),
      ROW(lifetime,           "DEFTYPE",   7,    choice({{"PREDEFINED", 1}, {"PERMDYN", 2}, {"TEMPDYN", 3}}), alterable, holding),
      ROW(max_depth,          "MAXDEPTH",  15,   number(), alterable, holding),
      ROW(max_message_length, "MAXMSGL",   13,   number(0, greatest_message_length), alterable, holding),
      ROW(shareable,          "SHARE",     23,   flag("SHARE", "NOSHARE"), alterable, holding),
      ROW(default_input,      "DEFSOPT",   4,    choice({{"SHARED", 2}, {"EXCL", 4}}), alterable, holding),
      ROW(fifo,               "MSGDLVSQ",  16,   choice({{"PRIORITY", 0}, {"FIFO", 1}}), alterable, holding),
      ROW(strict_order,       "STRICTORD", 0,    no_yes(), alterable, holding),
      ROW(transmission,       "USAGE",     12,   choice({{"NORMAL", 0}, {"XMITQ", 1}}), alterable, holding),
      ROW(harden_backout,     "HARDENBO",  8,    flag("HARDENBO", "NOHARDENBO"), alterable, holding),
      ROW(npm_class,          "NPMCLASS",  78,   choice({{"NORMAL", 0}, {"HIGH", 10}}), alterable, holding),
      ROW(backout_threshold,  "BOTHRESH",  22,   number(), alterable, holding),
      ROW(backout_queue,      "BOQNAME",   2019, name(), alterable, holding),
      ROW(retention_hours,    "RETINTVL",  21,   number(), alterable, holding),
      ROW(triggering,         "TRIGGER",   24,   flag("TRIGGER", "NOTRIGGER"), alterable, holding),
      ROW(trigger_type,       "TRIGTYPE",  28,   choice({{"NONE", 0}, {"FIRST", 1}, {"EVERY", 2}, {"DEPTH", 3}}), alterable, holding),
      ROW(trigger_depth,      "TRIGDPTH",  29,   number(1), alterable, holding),
      ROW(trigger_priority,   "TRIGMPRI",  26,   number(0, highest_priority), alterable, holding),
      ROW(trigger_data,       "TRIGDATA",  2023, text(64), alterable, holding),
      ROW(process,            "PROCESS",   2012, name(), alterable, holding),
      ROW(initiation_queue,   "INITQ",     2008, name(), alterable, holding),
      ROW(depth_high_percent, "QDEPTHHI",  40,   number(0, 100), alterable, holding),
      ROW(depth_low_percent,  "QDEPTHLO",  41,   number(0, 100), alterable, holding),
      ROW(service_interval_ms, "QSVCINT",  54,   number(), alterable, holding),
      armed_event<&ArmedEvents::full>(      "QDPMAXEV", 42, event_switch()),
      armed_event<&ArmedEvents::depth_high>("QDPHIEV",  43, event_switch()),
      armed_event<&ArmedEvents::depth_low>( "QDPLOEV",  44, event_switch()),
      armed_event<&ArmedEvents::service>(   "QSVCIEV",  46, choice({{"NONE", 0}, {"HIGH", 1}, {"OK", 2}})),
      ROW(monitoring,         "MONQ",      123,  detail_switch(as_q_mgr), alterable, holding),
      ROW(statistics,         "STATQ",     128,  plain_switch(as_q_mgr), alterable, holding),
      ROW(target,             "TARGET",    2002, name(), alterable, {alias}),
      ROW(target_type,        "TARGTYPE",  193,  choice({{"QUEUE", 1}, {"TOPIC", 8}}), alterable, {alias}),
      ROW(remote_name,        "RNAME",     2018, name(), alterable, {remote}),
      ROW(remote_q_mgr,       "RQMNAME",   2017, name(), alterable, {remote}),
      ROW(transmission_queue, "XMITQ",     2024, name(), alterable, {remote}),
      ROW(disposition,        "QSGDISP",   63,   choice({{"QMGR", 0}, {"SHARED", 2}}), at_creation),
      ROW(creator,            "CREATOR",   0,    text(64), internal),
      ROW(depth,              "CURDEPTH",  3,    number(), status, {local}),
      ROW(input_handles,      "IPPROCS",   17,   number(), status, {local}),
      ROW(output_handles,     "OPPROCS",   18,   number(), status, {local}),
      constant<0>(            "DEFBIND",   61,   choice({{"OPEN", 0}})),
      ROW(partner_takes_lists, "DISTL",    34,   no_yes()),
      constant<1>(            "SCOPE",     45,   choice({{"QMGR", 1}})),
      blank(                  "CLUSTER",   2029, name()),
      blank(                  "CLUSNL",    2030, name()),
  };
}

Table topic_table() {
  using Object = TopicDefinition;
  const Syntax gate = choice({{"ASPARENT", 0}, {"DISABLED", 1}, {"ENABLED", 2}});
  const Syntax reach = choice({{"ASPARENT", 0}, {"ALL", 1}, {"ALLDUR", 2}, {"ALLAVAIL", 3}});
  const Syntax scope = choice({{"ALL", 0}, {"ASPARENT", 1}, {"QMGR", 4}});
  return {
      ROW(name,                    "TOPIC",    2092, name(), read_only),
      ROW(topic_string,            "TOPICSTR", 2094, text(longest_text), at_creation),
      ROW(description,             "DESCR",    2093, text(64)),
      ROW(default_priority,        "DEFPRTY",  6,    number(0, highest_priority, {{"ASPARENT", -2}})),
      ROW(default_persistence,     "DEFPSIST", 185,  choice({{"ASPARENT", -1}, {"NO", 0}, {"YES", 1}})),
      ROW(publishing,              "PUB",      181,  gate),
      ROW(subscribing,             "SUB",      182,  gate),
      ROW(durability,              "DURSUB",   175,  choice({{"ASPARENT", 0}, {"YES", 1}, {"NO", 2}})),
      ROW(durable_model,           "MDURMDL",  2096, name()),
      ROW(non_durable_model,       "MNDURMDL", 2097, name()),
      ROW(persistent_delivery,     "PMSGDLV",  195,  reach),
      ROW(non_persistent_delivery, "NPMSGDLV", 196,  reach),
      ROW(dead_lettering,          "USEDLQ",   234,  choice({{"ASPARENT", 0}, {"NO", 1}, {"YES", 2}})),
      ROW(pub_scope,               "PUBSCOPE", 219,  scope),
      ROW(sub_scope,               "SUBSCOPE", 218,  scope),
      ROW(wildcard,                "WILDCARD", 216,  choice({{"BLOCK", 1}, {"PASSTHRU", 2}})),
      ROW(default_response,        "DEFPRESP", 184,  choice({{"ASPARENT", 0}, {"SYNC", 1}, {"ASYNC", 2}})),
      constant<0>(                 "TYPE",     208,  choice({{"LOCAL", 0}})),
      ROW(proxy,                   "PROXYSUB", 199,  choice({{"FORCE", 1}, {"FIRSTUSE", 2}})),
      ROW(cluster,                 "CLUSTER",  2029, name()),
  };
}

Table namelist_table() {
  using Object = NamelistDefinition;
  const auto count = [](const Definition& definition) { return to_value(std::get<Object>(definition).names.size()); };
  return {
      ROW(name,        "NAMELIST", 2010, name(), read_only),
      ROW(description, "DESCR",    2009, text(64)),
      ROW(names,       "NAMES",    2020, syntax::names()),
      {{               "NAMCOUNT", 19,   number()}, status, {}, count, nullptr},
  };
}

Table process_table() {
  using Object = ProcessDefinition;
  return {
      ROW(name,        "PROCESS",  2012, name(), read_only),
      ROW(description, "DESCR",    2011, text(64)),
      ROW(appl_type,   "APPLTYPE", 1,    number(0, greatest_count, {{"CICS", 1}, {"MVS", 2}, {"IMS", 3}, {"OS2", 4}, {"DOS", 5}, {"UNIX", 6}, {"DEF", 6}, {"OS400", 8}, {"WINDOWS", 9}, {"WINDOWSNT", 11},
                                                                    {"VMS", 12}, {"NSK", 13}, {"NOTESAGENT", 22}, {"WLM", 31}})),
      ROW(appl_id,     "APPLICID", 2001, text(256)),
      ROW(env_data,    "ENVRDATA", 2007, text(128)),
      ROW(user_data,   "USERDATA", 2021, text(128)),
  };
}

Table channel_table() {
  using Object = ChannelDefinition;
  using enum ChannelType;
  const std::vector clients{server_connection}, senders{sender, server}, receivers{receiver, requester};
  const std::vector callers{sender, server, requester}, movers{sender, server, receiver, requester};
  return {
      ROW(name,               "CHANNEL", 3501, name(20), read_only),
      ROW(type,               "CHLTYPE", 1511, choice({{"SDR", 1}, {"SVR", 2}, {"RCVR", 3}, {"RQSTR", 4}, {"SVRCONN", 7}}), at_creation),
      ROW(description,        "DESCR",   3502, text(64)),
      ROW(max_message_length, "MAXMSGL", 1510, number(0, greatest_message_length)),
      ROW(heartbeat_seconds,  "HBINT",   1563, number(0, 999'999)),
      only_for(clients, ROW(conversations,      "SHARECNV", 1615, number())),
      only_for(clients, ROW(max_instances,      "MAXINST", 1618, number())),
      only_for(clients, ROW(max_instances_per_client, "MAXINSTC", 1619, number())),
      only_for({sender, server, server_connection}, ROW(idle_seconds,       "DISCINT", 1503, number(0, 999'999))),
      // PCF fills the rest of the list with -1.
      ROW(compression,        "COMPMSG", 1576, choices({{"NONE", 0}, {"RLE", 1}, {"ZLIBFAST", 2}, {"ZLIBHIGH", 4}, {"ANY", 0x0FFF'FFFF}, {"", -1}})),
      ROW(monitoring,         "MONCHL",  122,  detail_switch(as_q_mgr)),
      ROW(statistics,         "STATCHL", 129,  detail_switch(as_q_mgr)),
      ROW(mca_user,           "MCAUSER", 3527, text(64)),
      ROW(addresses,          "ADDRLIST", 0,   texts(64)),
      only_for(clients, ROW(password_check,     "CHCKCLNT", 258, choice({{"OPTIONAL", 0}, {"NONE", 1}}))),
      ROW(cipher_spec,        "SSLCIPH", 3544, text(32)),
      ROW(certificate_optional, "SSLCAUTH", 1568, choice({{"REQUIRED", 0}, {"OPTIONAL", 1}})),
      ROW(peer_name_needs_cipher, "PEERCIPH", 0, no_yes(), internal),
      channel_peer_name(      "SSLPEER", 3545, text(1024)),
      only_for(callers,   ROW(connection_names,     "CONNAME",  3506, text(264))),
      only_for(callers,   ROW(local_address,        "LOCLADDR", 3520, text(48))),
      only_for(senders,   ROW(transmission_queue,   "XMITQ",    3505, name())),
      only_for(movers,    ROW(batch_size,           "BATCHSZ",  1502, number(1, 9999))),
      only_for(senders,   ROW(batch_limit_kb,       "BATCHLIM", 1624, number(0, 999'999))),
      only_for(senders,   ROW(batch_interval_ms,    "BATCHINT", 1564, number())),
      only_for(senders,   ROW(batch_heartbeat_ms,   "BATCHHB",  1567, number(0, 999'999))),
      only_for(movers,    ROW(sequence_wrap,        "SEQWRAP",  1509, number(100))),
      only_for(senders,   ROW(short_retries,        "SHORTRTY", 1505, number())),
      only_for(senders,   ROW(short_retry_seconds,  "SHORTTMR", 1504, number())),
      only_for(senders,   ROW(long_retries,         "LONGRTY",  1507, number())),
      only_for(senders,   ROW(long_retry_seconds,   "LONGTMR",  1506, number())),
      only_for(receivers, ROW(put_retries,          "MRRTY",    1544, number())),
      only_for(receivers, ROW(put_retry_ms,         "MRTMR",    1545, number())),
      only_for(senders,   ROW(converts,             "CONVERT",  1515, no_yes())),
      only_for(senders,   ROW(property_control,     "PROPCTL",  190,  choice({{"COMPAT", 0}, {"NONE", 1}, {"ALL", 2}}))),
      only_for(movers,    ROW(non_persistent_speed, "NPMSPEED", 1562, choice({{"NORMAL", 1}, {"FAST", 2}}))),
      only_for(receivers, ROW(put_authority,        "PUTAUT",   1508, choice({{"DEF", 1}, {"CTX", 2}}))),
      only_for(movers,    ROW(dead_lettering,       "USEDLQ",   234,  choice({{"NO", 1}, {"YES", 2}}))),
      only_for(movers,    ROW(records_segments,     "RECORD",   0,    no_yes())),
      constant<2>(            "TRPTYPE", 1501, choice({{"TCP", 2}})),
  };
}

Table queue_manager_table() {
  using Object = QueueManagerDefinition;
  const auto group = [](const Definition& definition) { return Value(std::get<Object>(definition).group); };
  const auto command_queue = [](const Definition&) { return Value(std::string(broker::names::admin_queue)); };
  return {
      ROW(name,                         "QMNAME",   2015, name(), read_only),
      ROW(identifier,                   "QMID",     2032, text(48), read_only),
      ROW(description,                  "DESCR",    2014, text(64)),
      ROW(ccsid,                        "CCSID",    2,    number(1, 65535)),
      ROW(dead_letter_queue,            "DEADQ",    2006, name()),
      ROW(default_transmission_queue,   "DEFXMITQ", 2025, name()),
      ROW(max_message_length,           "MAXMSGL",  13,   number(32768, greatest_message_length)),
      ROW(max_handles,                  "MAXHANDS", 11,   number()),
      ROW(max_uncommitted,              "MAXUMSGS", 33,   number(1)),
      ROW(trigger_interval_ms,          "TRIGINT",  25,   number()),
      ROW(mark_interval_ms,             "MARKINT",  68,   number(0, greatest_count, {{"NOLIMIT", -1}})),
      ROW(tree_life_seconds,            "TREELIFE", 183,  number(0, 604'000)),
      ROW(pubsub_mode,                  "PSMODE",   187,  choice({{"DISABLED", 0}, {"COMPAT", 1}, {"ENABLED", 2}})),
      ROW(command_retries,              "PSRTYCNT", 206,  number()),
      ROW(non_persistent_input,         "PSNPMSG",  203,  choice({{"DISCARD", 2}, {"KEEP", 3}})),
      ROW(non_persistent_response,      "PSNPRES",  205,  choice({{"NORMAL", 0}, {"SAFE", 1}, {"DISCARD", 2}, {"KEEP", 3}})),
      ROW(syncpoint_only_if_persistent, "PSSYNCPT", 207,  choice({{"YES", 0}, {"IFPER", 1}})),
      ROW(authority_events,             "AUTHOREV", 47,   event_switch()),
      ROW(inhibit_events,               "INHIBTEV", 48,   event_switch()),
      ROW(local_events,                 "LOCALEV",  49,   event_switch()),
      ROW(remote_events,                "REMOTEEV", 50,   event_switch()),
      ROW(configuration_events,         "CONFIGEV", 51,   event_switch()),
      ROW(start_stop_events,            "STRSTPEV", 52,   event_switch()),
      ROW(performance_events,           "PERFMEV",  53,   event_switch()),
      ROW(channel_events,               "CHLEV",    73,   choice({{"DISABLED", 0}, {"ENABLED", 1}, {"EXCEPTION", 2}})),
      ROW(tls_events,                   "SSLEV",    75,   event_switch()),
      ROW(command_events,               "CMDEV",    99,   choice({{"DISABLED", 0}, {"ENABLED", 1}, {"NODISPLAY", 3}})),
      ROW(applies_channel_rules,        "CHLAUTH",  248,  choice({{"DISABLED", 0}, {"ENABLED", 1}})),
      ROW(name_in_ids,                  "IDNAME",   0,    name(), internal),
      ROW(parent,                       "PARENT",   2102, name()),
      ROW(clusters,                     "CLUSTERS", 0,    syntax::names()),
      ROW(queue_monitoring,             "MONQ",     123,  detail_switch(for_none)),
      ROW(channel_monitoring,           "MONCHL",   122,  detail_switch(for_none)),
      ROW(mqi_statistics,               "STATMQI",  127,  choice({{"OFF", 0}, {"ON", 1}})),
      ROW(queue_statistics,             "STATQ",    128,  plain_switch(for_none)),
      ROW(channel_statistics,           "STATCHL",  129,  detail_switch(for_none)),
      ROW(statistics_seconds,           "STATINT",  131,  number(1, 604'800)),
      constant<command_level>(          "CMDLEVEL", 31,   number()),
      {{                                "VERSION",  2120, text(8)}, status, {}, version_of_level, nullptr},
      constant<3>(                      "PLATFORM", 32,   choice({{"UNIX", 3}})),
      constant<highest_priority>(       "MAXPRTY",  14,   number()),
      constant<1>(                      "SYNCPT",   30,   flag("SYNCPT", "NOSYNCPT")),
      constant<1>(                      "DISTL",    34,   no_yes()),
      {{                                "COMMANDQ", 2003, name()}, status, {}, command_queue, nullptr},
      {{                                "QSGNAME",  2040, name(4)}, status, {}, group, nullptr},
  };
}

Table subscription_table() {
  using Object = SubscriptionDefinition;
  const auto selector_type = [](const Definition& definition) {
    return to_value(SubscriptionFilter::type_of(std::get<Object>(definition).selector));
  };
  return {
      ROW(name,                 "SUB",        3152, text(longest_text), read_only),
      ROW(id,                   "SUBID",      7016, bytes(24), status),
      ROW(type,                 "SUBTYPE",    1289, choice({{"API", 1}, {"ADMIN", 2}}), read_only),
      ROW(durable,              "DURABLE",    1274, choice({{"YES", 1}, {"NO", 2}}), read_only),
      ROW(topic_object,         "TOPICOBJ",   2092, name(), at_creation),
      ROW(topic_string,         "TOPICSTR",   2094, text(longest_text), at_creation),
      ROW(wildcards,            "WSCHEMA",    1288, choice({{"CHAR", 1}, {"TOPIC", 2}}), at_creation),
      ROW(selector,             "SELECTOR",   3160, text(longest_text), at_creation),
      {{                        "SELTYPE",    1321, choice({{"NONE", 0}, {"STANDARD", 1}, {"EXTENDED", 2}})}, status, {}, selector_type, nullptr},
      ROW(level,                "SUBLEVEL",   1307, number(0, highest_level), at_creation),
      ROW(publications,         "REQONLY",    1280, choice({{"YES", 1}, {"NO", 2}})),
      ROW(scope,                "SUBSCOPE",   1275, choice({{"QMGR", 1}, {"ALL", 2}}), at_creation),
      ROW(destination_class,    "DESTCLAS",   1273, choice({{"MANAGED", 1}, {"PROVIDED", 2}}), at_creation),
      ROW(destination,          "DEST",       3154, name()),
      ROW(destination_q_mgr,    "DESTQMGR",   3153, name()),
      ROW(correl_id,            "DESTCORL",   7015, bytes(24)),
      ROW(expiry_tenths,        "EXPIRY",     1244, number(0, greatest_count, {{"UNLIMITED", -1}})),
      ROW(priority,             "PUBPRTY",    1283, number(0, highest_priority, {{"ASPUB", -3}, {"ASQDEF", -1}})),
      ROW(psprop,               "PSPROP",     1271, choice({{"NONE", 0}, {"COMPAT", 1}, {"RFH2", 2}, {"MSGPROP", 3}})),
      ROW(psformat,             "PSFORMAT",   0,    choice({{"ASPUB", 0}, {"RFH1", 1}, {"PCF", 2}})),
      ROW(pub_ccsid,            "PUBCCSID",   0,    number(0, 65535)),
      ROW(accounting_token,     "PUBACCT",    7010, bytes(32)),
      ROW(appl_identity_data,   "PUBAPPID",   3135, text(32)),
      ROW(user_data,            "USERDATA",   3159, text(longest_text)),
      ROW(user,                 "SUBUSER",    3156, text(64)),
      ROW(owner,                "VARUSER",    1277, choice({{"FIXED", 1}, {"ANY", 2}})),
      ROW(number,               "NUMBER",     0,    number(), internal),
      ROW(expires,              "EXPIRES",    0,    number(), internal),
      ROW(prefix_size,          "PREFIX",     0,    number(), internal),
      ROW(stream,               "STREAM",     0,    name(), internal),
      ROW(sub_point,            "SUBPOINT",   0,    text(longest_text), internal),
      ROW(is_proxy,             "PROXY",      0,    no_yes(), internal),
      ROW(grouped,              "GROUPED",    0,    no_yes(), internal),
      ROW(passes_correl_id,     "PASSCORL",   0,    no_yes(), internal),
      ROW(persistence,          "PUBPSIST",   0,    number(), internal),
      ROW(queued,               "QUEUED",     0,    no_yes(), internal),
      ROW(header_encoding,      "HDRENC",     0,    number(), internal),
      ROW(header_ccsid,         "HDRCCSID",   0,    number(), internal),
      ROW(include_stream,       "INCLSTREAM", 0,    no_yes(), internal),
      ROW(inform_if_retained,   "INFORMRET",  0,    no_yes(), internal),
      ROW(members,              "MEMBERS",    0,    syntax::names(), internal),
      ROW(locked,               "LOCKED",     0,    no_yes(), internal),
      ROW(registration_options, "REGOPTS",    0,    number(), internal),
  };
}

Table user_table() {
  using Object = UserDefinition;
  return {
      ROW(name,          "USER",    0, text(64), read_only),
      ROW(description,   "DESCR",   0, text(64)),
      ROW(groups,        "GROUPS",  0, texts(64)),
      ROW(peer_name,     "SSLPEER", 0, text(1024)),
      ROW(password_hash, "PWHASH",  0, text(127), secret),
  };
}

Table link_table() {
  using Object = LinkDefinition;
  return {
      ROW(name,               "LINK",     0, name(), read_only),
      ROW(description,        "DESCR",    0, text(64)),
      ROW(enabled,            "ENABLED",  0, no_yes()),
      ROW(connection_names,   "CONNAME",  0, text(264)),
      ROW(channel,            "CHANNEL",  0, name(20)),
      ROW(remote_q_mgr,       "RQMNAME",  0, name()),
      ROW(user,               "USERID",   0, text(64)),
      ROW(password_file,      "PWFILE",   0, text(1024)),
      ROW(tls,                "TLS",      0, no_yes()),
      ROW(authorities_file,   "TLSCA",    0, text(1024)),
      ROW(certificate_file,   "TLSCERT",  0, text(1024)),
      ROW(key_file,           "TLSKEY",   0, text(1024)),
      ROW(cipher_spec,        "SSLCIPH",  0, text(64)),
      ROW(inbound_queues,     "INQUEUES", 0, syntax::names()),
      ROW(transmission_queue, "XMITQ",    0, name()),
      ROW(topics,             "TOPICS",   0, texts(1024)),
      ROW(topic_queue,        "TOPICQ",   0, name()),
      ROW(sync_queue,         "SYNCQ",    0, name()),
      ROW(mca_user,           "MCAUSER",  0, text(64)),
      ROW(batch_size,         "BATCHSZ",  0, number(1, 1000)),
  };
}

// SET AUTHREC has a syntax of its own.
Table authority_table() {
  using Object = AuthorityDefinition;
  return {
      ROW(name,        "KEY",     0, text(256), internal),
      ROW(kind,        "KIND",    0, number(), internal),
      ROW(profile,     "PROFILE", 0, text(48), internal),
      ROW(entity,      "ENTITY",  0, text(64), internal),
      ROW(entity_type, "ENTTYPE", 0, number(), internal),
      ROW(rights,      "RIGHTS",  0, number(), internal),
  };
}

// So has SET CHLAUTH.
Table channel_rule_table() {
  using Object = ChannelRuleDefinition;
  return {
      ROW(name,            "KEY",      0,    text(2048), internal),
      ROW(profile,         "CHLAUTH",  3501, text(20), read_only),
      ROW(type,            "TYPE",     1352, choice({{"BLOCKUSER", 1}, {"BLOCKADDR", 2}, {"SSLPEERMAP", 3}, {"ADDRESSMAP", 4}, {"USERMAP", 5}, {"QMGRMAP", 6}}), at_creation),
      ROW(description,     "DESCR",    2118, text(64)),
      ROW(peer_name,       "SSLPEER",  3545, text(1024)),
      ROW(issuer,          "SSLCERTI", 2130, text(256)),
      ROW(address,         "ADDRESS",  3506, text(264)),
      ROW(client_user,     "CLNTUSER", 3567, text(64)),
      ROW(q_mgr,           "QMNAME",   2017, text(48)),
      ROW(addresses,       "ADDRLIST", 3566, texts(264)),
      ROW(users,           "USERLIST", 3568, texts(64)),
      ROW(mca_user,        "MCAUSER",  3527, text(64)),
      ROW(source,          "USERSRC",  1638, choice({{"MAP", 0}, {"NOACCESS", 1}, {"CHANNEL", 2}})),
      ROW(password_demand, "CHCKCLNT", 258,  choice({{"REQDADM", 2}, {"REQUIRED", 3}, {"ASQMGR", 4}})),
      ROW(only_warns,      "WARN",     1639, no_yes()),
  };
}

Table mediation_table() {
  using Object = MediationDefinition;
  return {
      ROW(name,              "MEDIATION", 0, name(), read_only),
      ROW(description,       "DESCR",     0, text(64)),
      ROW(enabled,           "ENABLED",   0, no_yes()),
      ROW(source,            "SOURCE",    0, name()),
      ROW(target,            "TARGET",    0, name()),
      ROW(topics,            "TOPICSTR",  0, texts(longest_text)),
      ROW(selector,          "SELECTOR",  0, text(longest_text)),
      ROW(scope,             "SUBSCOPE",  0, choice({{"QMGR", 1}, {"ALL", 2}})),
      ROW(steps,             "STEPS",     0, texts(longest_text)),
      ROW(strict_order,      "ORDER",     0, choice({{"ANY", 0}, {"STRICT", 1}})),
      ROW(concurrency,       "MAXCONC",   0, number(1, 1000)),
      ROW(retries,           "MRRTY",     0, number()),
      ROW(retry_interval_ms, "MRTMR",     0, number(1)),
      ROW(exception_queue,   "EXCEPTQ",   0, name()),
      ROW(mca_user,          "MCAUSER",   0, text(64)),
  };
}

#undef ROW
// clang-format on

}  // namespace

std::span<const Attribute> attributes_of(Kind kind) {
  static const Table tables[] = {with_dates<QueueDefinition>(queue_table()),
                                 with_dates<TopicDefinition>(topic_table()),
                                 with_dates<NamelistDefinition>(namelist_table()),
                                 with_dates<ProcessDefinition>(process_table()),
                                 with_dates<ChannelDefinition>(channel_table()),
                                 with_dates<QueueManagerDefinition>(queue_manager_table()),
                                 with_dates<SubscriptionDefinition>(subscription_table()),
                                 with_dates<UserDefinition>(user_table()),
                                 authority_table(),
                                 with_dates<LinkDefinition>(link_table()),
                                 with_dates<ChannelRuleDefinition>(channel_rule_table()),
                                 with_dates<MediationDefinition>(mediation_table())};
  return tables[static_cast<std::size_t>(kind)];
}

}  // namespace psgate::broker
