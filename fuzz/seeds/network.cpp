#include "broker/record.hpp"
#include "codec/channel/calls.hpp"
#include "codec/channel/handshake.hpp"
#include "codec/writer.hpp"
#include "fuzz/seeds/seeds.hpp"
#include "gateway/nats/records.hpp"
#include "gateway/nats/topology.hpp"

namespace psgate::fuzz::seeds {
namespace {

using namespace codec;

template <class Kind>
Bytes parts(std::initializer_list<std::pair<Kind, Bytes>> all) {
  Bytes input;
  for (const auto& [kind, data] : all) input.append(Part::mark).append(1, static_cast<char>(kind)).append(data);
  return input;
}

Bytes with_md(const Message& message, Md md = {.persistence = mqper_persistent}) {
  md.next = message.label;
  return write(md, {}).value() + message.data;
}

Message command(Verb verb, Dialect dialect, Coding coding) {
  const auto all = commands(dialect, coding);
  return std::ranges::find(all, verb, &std::pair<Verb, Message>::first)->second;
}

Md reporting(Md md) {
  md.report = report_options::coa | report_options::cod | report_options::expiration | report_options::exception;
  md.reply_to_q = "REPLY";
  return md;
}

void add_nats(Files& files) {
  using enum NatsPart;
  const auto input = parts<NatsPart>;
  const Bytes stream_name = "SYSTEM.BROKER.DEFAULT.STREAM", sample = with_md(with_folders(java));
  for (const auto& [name, dialect, coding] : dialects) {
    files["nats/" + std::string(name)] = input({{message, with_md(command(Verb::publish, dialect, coding))},
                                                {stream, stream_name},
                                                {flags, "1"},
                                                {record, "0"},
                                                {batch, "0"}});
  }
  files["nats/pieces"] = input({{message, sample},
                                {record, "64"},
                                {lose_piece, "1"},
                                {batch, "0"},
                                {sequence, "1"},
                                {attempt, "2"},
                                {record, "64"},
                                {batch, "1"},
                                {batch, "0"},
                                {advance, "1"},
                                {crash, ""},
                                {sequence, "1"},
                                {record, "0"},
                                {batch, "0"}});
  files["nats/retained"] = input({{flags, "1"},
                                  {kind, "3"},
                                  {topic, "a/b"},
                                  {topic, "a/c"},
                                  {record, "0"},
                                  {kind, "2"},
                                  {record, "0"},
                                  {batch, "0"},
                                  {origin, "QM1"},
                                  {kind, "1"},
                                  {topic, "a/c"},
                                  {record, "0"},
                                  {batch, "0"}});
  files["nats/refused"] =
      input({{message, with_md(text(intel), reporting({.expiry = 5, .persistence = mqper_persistent}))},
             {topic, "a/letters"},
             {record, "0"},
             {topic, "a/letters"},
             {record, "0"},
             {topic, "a/closed"},
             {record, "0"},
             {topic, "a/strict"},
             {record, "0"},
             {batch, "0"},
             {advance, "10"}});
  files["nats/odd-envelope"] = input({{priority, "-5"},
                                      {record, "0"},
                                      {priority, "9"},
                                      {persistence, "2"},
                                      {record, "0"},
                                      {persistence, "0"},
                                      {level, "3"},
                                      {user, "bob"},
                                      {expires, "99999999999999"},
                                      {record, "0"},
                                      {batch, "0"}});
  files["nats/odd-descriptor"] = input({{descriptor, "\x02\x04"}, {record, "0"}, {batch, "0"}});
  files["nats/damaged"] = input({{damage, "\x02\x7F"},
                                 {record, "0"},
                                 {batch, "0"},
                                 {raw_batch, broker::pack(gateway::nats::Batch{1, "QM3", {{1, 1, 0, 100, "start"}}})}});
  files["nats/plain"] = input({{message, with_md(text(java))},
                               {header, "n:2"},
                               {header, "a%20b:%C3%A9"},
                               {header, "MQ-ReplyToQ:REPLY"},
                               {header, "MQ-CorrelId:0102"},
                               {plain, "C.a.b"},
                               {header, "MQ-Persistence:0"},
                               {header, "MQ-Format:NONE"},
                               {plain, "C.a.closed"},
                               {plain, "D.x"}});
  gateway::nats::Member third{.name = "QM3", .parent = "QM2", .clusters = {"C", "D"}, .topics = {{}}};
  third.topics[0].name = "X";
  third.topics[0].topic_string = "x";
  third.topics[0].cluster = "C";
  files["nats/members"] = input({{parent, "QM1"},
                                 {cluster, "D"},
                                 {topic, "x"},
                                 {member, ""},
                                 {raw_member, third.pack()},
                                 {plain, "D.x"},
                                 {plain, "C.x.y"}});
}

Bytes transmitted(const Md& inner, const Message& message) {
  Xqh xqh{.remote_q_name = "FAR", .remote_q_mgr_name = "QM2", .md = inner};
  xqh.md.next = message.label;
  return with_md({{std::string(Xqh::format), java}, write(xqh, java).value() + message.data});
}

Bytes segment_of(channel::SegmentType type, const auto&... structures) {
  return (Bytes(1, static_cast<char>(type)) + ... + write(structures, {}).value());
}

void add_link(Files& files) {
  using enum LinkPart;
  using namespace channel;
  const auto input = parts<LinkPart>;
  const Message body = text(java);
  Bytes heartbeat;
  write_segments(heartbeat, {SegmentType::heartbeat, segment_flags::whole | segment_flags::confirm_request}, {}, 1024);
  files["link/handshake"] = input({
      {segment, segment_of(SegmentType::initial_data,
                           InitialData{.fap_level = fap_level_v7, .max_transmission_size = 4096, .conversations = 1})},
      {segment, segment_of(reply_to(SegmentType::connect), ApiHeader(), ConnectCall())},
      {connect, ""},
      {bytes, heartbeat},
      {segment, segment_of(reply_to(SegmentType::get), ApiHeader(),
                           GetCall{.md = {.priority = 0, .persistence = mqper_persistent}, .length = 4}) +
                    "data"},
      {segment, segment_of(SegmentType::status, ChannelStatus())},
      {receive, "0"},
  });
  const Md sound{.priority = 4, .persistence = mqper_persistent};
  for (const auto& [name, dialect, coding] : dialects) {
    files["link/" + std::string(name)] =
        input({{message, with_md(command(Verb::reg_sub, dialect, coding), reporting(sound))},
               {receive, "1"},
               {message, with_md(command(Verb::publish, dialect, coding), sound)},
               {receive, "2"}});
  }
  const Bytes expiring =
      with_md(with_folders(java), reporting({.expiry = 5, .priority = 0, .persistence = mqper_persistent}));
  files["link/destinations"] = input({{message, expiring},
                                      {receive, "3"},
                                      {message, expiring},
                                      {receive, "4"},
                                      {message, expiring},
                                      {receive, "5"},
                                      {reason, "0"},
                                      {send, ""},
                                      {advance, "10"},
                                      {crash, ""}});
  files["link/rejected"] =
      input({{transmit, transmitted(reporting(sound), body)}, {transmit, with_md(body)}, {reason, "2085"}, {send, ""}});
  files["link/odd-priority-inbound"] =
      input({{message, with_md(body, {.priority = -5, .persistence = mqper_persistent})}, {receive, "0"}});
  files["link/odd-priority-outbound"] = input(
      {{transmit, transmitted({.priority = -5, .persistence = mqper_persistent}, body)}, {reason, "2050"}, {send, ""}});
}

}  // namespace

void add_network(Files& files) {
  add_nats(files);
  add_link(files);
}

}  // namespace psgate::fuzz::seeds
