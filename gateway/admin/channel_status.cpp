// DISPLAY CHSTATUS.
#include <unistd.h>

#include "broker/objects/attributes.hpp"
#include "gateway/admin/application_rows.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/message_channel_status.hpp"
#include "gateway/security/peer_name.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::date_of;
using broker::Kind;
using broker::time_of;

const broker::Syntax& compression_syntax() { return broker::find_attribute(Kind::channel, "COMPMSG")->syntax; }

// As in MQ, the agreed method and then that of the last message sent.
std::vector<std::string> compression_of(const Peer& peer) {
  const auto word_for = [](std::int64_t method) {
    return std::string(std::ranges::find(compression_syntax().words, method, &broker::Word::value)->text);
  };
  return {word_for(peer.compression), word_for(peer.last_compression)};
}

// MQ's is a process and a thread. Monitors tell the instances from one address apart by it, which the port does here.
std::string job_name_of(const Peer& peer) { return fmt::format("{:08X}{:08X}", ::getpid(), peer.address.port); }

broker::Monitoring monitoring_of(const Application& application) {
  const broker::Catalog& catalog = application.broker().catalog();
  const auto* channel = catalog.find<broker::ChannelDefinition>(application.peer.channel);
  return in_effect(channel != nullptr ? channel->monitoring : broker::Monitoring::as_q_mgr,
                   catalog.queue_manager().channel_monitoring);
}

// No exit ever runs.
std::vector<std::string> exit_time_of(const Application& application) {
  const std::string time = monitoring_of(application) == broker::Monitoring::off ? "" : "0";
  return {time, time};
}

// clang-format off
const Cells<Application>& channel_cells() {
  using Subject = Application;
  static const Cells<Subject> cells{
      {{"CHANNEL",  3501, name(20)},   PSGATE_CELL(it.peer.channel)},
      {{"CHLTYPE",  1511, broker::find_attribute(Kind::channel, "CHLTYPE")->syntax}, PSGATE_CELL(7)},
      {{"CONNAME",  3506, text(264)},  PSGATE_CELL(it.peer.address.host)},
      {{"CURRENT",  1523, {Form::flag, 0, 0, {{"CURRENT", 1011}, {"SAVED", 1012}}}}, PSGATE_CELL(1011)},
      {{"STATUS",   1527, choice({{"INACTIVE", 0}, {"BINDING", 1}, {"RUNNING", 3}, {"STOPPING", 4}, {"RETRYING", 5}, {"STOPPED", 6}, {"REQUESTING", 7}, {"PAUSED", 8}})}, PSGATE_CELL(it.session.is_quiescing ? 4 : 3)},
      {{"BUFSRCVD", 1539, number()},   PSGATE_CELL(it.peer.reads)},
      {{"BUFSSENT", 1538, number()},   PSGATE_CELL(it.peer.writes)},
      {{"BYTSRCVD", 1536, number()},   PSGATE_CELL(it.peer.bytes_received)},
      {{"BYTSSENT", 1535, number()},   PSGATE_CELL(it.peer.bytes_sent)},
      {{"CHSTADA",  3529, text(12)},   PSGATE_CELL(date_of(it.peer.started))},
      {{"CHSTATI",  3528, text(8)},    PSGATE_CELL(time_of(it.peer.started))},
      {{"COMPMSG",  1576, compression_syntax()}, PSGATE_CELL(compression_of(it.peer))},
      {{"CURSHCNV", 1617, number()},   PSGATE_CELL(it.peer.max_conversations > 0 ? it.peer.conversations : 0)},
      {{"MAXSHCNV", 1616, number()},   PSGATE_CELL(it.peer.max_conversations)},
      {{"EXITTIME", 1606, numbers()},  PSGATE_CELL(exit_time_of(it))},
      {{"HBINT",    1563, number()},   PSGATE_CELL(it.peer.heartbeat_seconds)},
      {{"JOBNAME",  3530, text(28)},   PSGATE_CELL(job_name_of(it.peer))},
      {{"LSTMSGDA", 3525, text(12)},   PSGATE_CELL(date_of(it.peer.last_call))},
      {{"LSTMSGTI", 3524, text(8)},    PSGATE_CELL(time_of(it.peer.last_call))},
      {{"MCASTAT",  1542, choice({{"RUNNING", 3}})}, PSGATE_CELL(3)},
      {{"MCAUSER",  3527, text(64)},   PSGATE_CELL(it.user())},
      {{"MONCHL",   122,  broker::find_attribute(Kind::channel, "MONCHL")->syntax}, PSGATE_CELL(monitoring_of(it))},
      {{"MSGS",     1534, number()},   PSGATE_CELL(it.peer.calls)},
      {{"RAPPLTAG", 3548, text(28)},   PSGATE_CELL(it.identity.appl_name)},
      {{"RPRODUCT", 3561, text(4)},    PSGATE_CELL(it.peer.product.substr(0, 4))},
      {{"RVERSION", 3560, text(8)},    PSGATE_CELL(it.peer.product.substr(std::min<std::size_t>(it.peer.product.size(), 4)))},
      {{"SECPROT",  1645, choice({{"NONE", 0}, {"TLSV12", 4}, {"TLSV13", 8}})}, PSGATE_CELL(!it.peer.tls ? 0 : it.peer.tls->is_tls13 ? 8 : 4)},
      {{"SSLCIPH",  3544, text(64)},   PSGATE_CELL(it.peer.tls ? it.peer.tls->cipher : "")},
      {{"SSLPEER",  3547, text(256)},  PSGATE_CELL(it.peer.tls ? to_string(it.peer.tls->subject) : "")}};
  return cells;
}
// clang-format on

bool asks_for_saved(const Term& term) {
  constexpr std::int32_t instance_type = 1523;
  constexpr std::int64_t saved = 1012;
  return term.keyword == "SAVED" ||
         (term.keyword.empty() && term.selector == instance_type && term.typed == Value(saved));
}

}  // namespace

Result<Reply> display_channel_status(Request& request) {
  PSGATE_TRY(const std::string channel, request.name());
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::dsp));
  const NamePattern pattern(channel);
  Subjects subjects;
  std::set<const Peer*> sockets;
  for (const auto& [session, application] : request.gateway.applications.all) {
    if (pattern.matches(application->peer.channel) && sockets.insert(&application->peer).second)
      subjects.emplace_back(session, 0);
  }
  Reply listing = listing_of(
      request.gateway, std::move(subjects),
      [](const Application& application, const OpenObject*) { return row_of(channel_cells(), application); });
  std::vector<const Column*> columns = columns_of(channel_cells());
  add_stopped_channels(request, channel, columns, listing);
  const bool saved = std::ranges::any_of(request.rest, asks_for_saved);
  if (saved) listing.count = 0;  // Only message channels save any.
  add_message_channels(request, channel, saved, columns, listing);
  listing.heading = "AMQ8417: Display Channel Status details.";
  listing.if_no_rows =
      fault(request.object, Reason::chl_status_not_found, "no {} matches", saved ? "saved status" : "connection")
          .value();
  return narrow(request, {columns, "CHANNEL CHLTYPE CONNAME CURRENT RQMNAME STATUS SUBSTATE XMITQ", false},
                std::move(listing));
}

}  // namespace psgate::gateway::admin
