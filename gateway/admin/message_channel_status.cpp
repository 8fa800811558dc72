#include "gateway/admin/message_channel_status.hpp"

#include <unistd.h>

#include "broker/objects/attributes.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/network/mca.hpp"
#include "gateway/network/message_channels.hpp"
#include "gateway/security/peer_name.hpp"

namespace psgate::gateway::admin {
namespace message_channel_status {
namespace {

using namespace broker::syntax;
using network::ChannelStatus;

// By keyword. A row has only those that mean something for its channel, in its state.
class Values {
 public:
  void set(std::string_view keyword, const auto& value) { values_[keyword] = as_value(value); }

  [[nodiscard]] Row in_order_of(const std::vector<const Column*>& columns) const {
    Row row;
    for (const Column* column : columns) {
      if (const auto found = values_.find(column->keyword); found != values_.end())
        row.fields.push_back({column, found->second});
    }
    return row;
  }

 private:
  std::map<std::string_view, Value> values_;
};

// clang-format off
const std::vector<Column>& own_columns() {
  static const std::vector<Column> columns{
      {"RQMNAME",  2017, name()},
      {"SUBSTATE", 1609, choice({{" ", 0}, {"ENDBATCH", 100}, {"SEND", 200}, {"RECEIVE", 300}, {"RESYNCH", 500}, {"HEARTBEAT", 600}, {"NETCONNECT", 1250}, {"MQPUT", 1500}, {"MQGET", 1600}})},
      {"XMITQ",    3505, name()},
      {"INDOUBT",  1528, no_yes()},
      {"CURLUWID", 3532, text(16)},
      {"CURMSGS",  1531, number()},
      {"CURSEQNO", 1532, number()},
      {"LSTLUWID", 3531, text(16)},
      {"LSTSEQNO", 1529, number()},
      {"BATCHES",  1537, number()},
      {"BATCHSZ",  1502, number()},
      {"MAXMSGL",  1510, number()},
      {"NPMSPEED", 1562, choice({{"NORMAL", 1}, {"FAST", 2}})},
      {"SHORTRTS", 1541, number()},
      {"LONGRTS",  1540, number()},
      {"STOPREQ",  1543, no_yes()},
      {"STATCHL",  129,  broker::find_attribute(broker::Kind::channel, "STATCHL")->syntax},
      {"NETTIME",  1605, numbers()},
      {"XBATCHSZ", 1607, numbers()},
      {"XQMSGSA",  1608, number()},
      {"XQTIME",   1604, numbers()},
      {"LASTERR",  0,    text(1024)}};
  return columns;
}
// clang-format on

void add_record(const ChannelStatus& status, bool saved, Values& values) {
  constexpr std::int64_t of_current = 1011, of_saved = 1012;
  const broker::ChannelDefinition& channel = *status.definition;
  const network::SyncRecord& record = status.record;
  const bool has_partner = saved || status.connection != nullptr || status.is_in_doubt;
  values.set("CHANNEL", channel.name);
  values.set("CHLTYPE", channel.type);
  values.set("CONNAME", has_partner ? record.address : channel.connection_names);
  values.set("CURRENT", saved ? of_saved : of_current);
  values.set("STATUS", status.state);
  values.set("RQMNAME", has_partner ? record.q_mgr : "");
  if (channel.sends()) values.set("XMITQ", channel.transmission_queue);
  values.set("INDOUBT", status.is_in_doubt);
  values.set("CURLUWID", network::text_of(status.progress.luwid));
  values.set("CURMSGS", status.progress.messages);
  values.set("CURSEQNO", status.progress.sequence);
  values.set("LSTLUWID", network::text_of(record.luwid));
  values.set("LSTSEQNO", record.sequence);
  values.set("LASTERR", status.last_error);
}

void add_connection(const network::Mca& mca, Values& values) {
  constexpr std::int64_t running = 3;
  const Peer& peer = mca.peer();
  const network::Terms& terms = mca.terms();
  const network::Figures& figures = mca.figures();
  values.set("BATCHES", figures.traffic.batches());
  values.set("BATCHSZ", terms.batch_size);
  values.set("BUFSRCVD", peer.reads);
  values.set("BUFSSENT", peer.writes);
  values.set("BYTSRCVD", peer.bytes_received);
  values.set("BYTSSENT", peer.bytes_sent);
  values.set("CHSTADA", broker::date_of(peer.started));
  values.set("CHSTATI", broker::time_of(peer.started));
  values.set("COMPMSG", std::vector<std::string>{"NONE", "NONE"});
  values.set("HBINT", terms.heartbeat_seconds);
  values.set("JOBNAME", fmt::format("{:08X}{:08X}", ::getpid(), peer.address.port));
  values.set("LSTMSGDA", broker::date_of(figures.last_message));
  values.set("LSTMSGTI", broker::time_of(figures.last_message));
  values.set("MAXMSGL", terms.max_message_length);
  values.set("MCASTAT", running);
  values.set("MCAUSER", mca.has_begun() ? mca.principal().user : "");
  values.set("MSGS", figures.traffic.messages);
  values.set("NPMSPEED", broker::MessageSpeed::normal);
  values.set("RPRODUCT", terms.product.substr(0, 4));
  values.set("RVERSION", terms.product.substr(std::min<std::size_t>(terms.product.size(), 4)));
  values.set("SECPROT", !peer.tls ? 0 : peer.tls->is_tls13 ? 8 : 4);
  values.set("SSLCIPH", peer.tls ? peer.tls->cipher : "");
  values.set("SSLPEER", peer.tls ? to_string(peer.tls->subject) : "");
  values.set("STOPREQ", mca.is_stopping());
}

void add_monitoring(const broker::Catalog& catalog, const ChannelStatus& status, Values& values) {
  const broker::ChannelDefinition& channel = *status.definition;
  const broker::Monitoring monitoring = in_effect(channel.monitoring, catalog.queue_manager().channel_monitoring);
  values.set("MONCHL", monitoring);
  values.set("STATCHL", in_effect(channel.statistics, catalog.queue_manager().channel_statistics));
  const auto set_pair = [&](std::string_view keyword, const network::Indicator& indicator) {
    const auto shown = [&](double value) {
      return value < 0 || monitoring == broker::Monitoring::off ? "" : fmt::format("{:.0f}", value);
    };
    values.set(keyword, std::vector{shown(indicator.recent), shown(indicator.lasting)});
  };
  const network::Figures figures = status.connection != nullptr ? status.connection->figures() : network::Figures();
  set_pair("EXITTIME", {0, 0});  // No exit ever runs.
  set_pair("XBATCHSZ", figures.batch_size);
  if (!channel.sends()) return;
  set_pair("NETTIME", figures.net_time);
  set_pair("XQTIME", figures.queue_time);
  if (const broker::QueueView queue = catalog.queue(channel.transmission_queue)) values.set("XQMSGSA", queue->depth());
}

Values values_of(const broker::Catalog& catalog, const ChannelStatus& status, bool saved) {
  Values values;
  add_record(status, saved, values);
  if (saved) return values;
  values.set("SUBSTATE", status.progress.substate);
  if (status.definition->sends()) {
    values.set("SHORTRTS", status.short_retries_left);
    values.set("LONGRTS", status.long_retries_left);
  }
  if (status.connection != nullptr) add_connection(*status.connection, values);
  add_monitoring(catalog, status, values);
  return values;
}

}  // namespace
}  // namespace message_channel_status

void add_message_channels(const Request& request, const std::string& name, bool saved,
                          std::vector<const Column*>& columns, Reply& listing) {
  using namespace message_channel_status;
  for (const Column& column : own_columns()) columns.push_back(&column);
  const broker::Catalog& catalog = request.broker().catalog();
  const network::MessageChannels& channels = *request.gateway.message_channels;
  const NamePattern pattern(name);
  std::vector<Row> rows;
  for (const auto& [key, channel] : catalog.all<broker::ChannelDefinition>()) {
    if (!channel.is_message_channel() || !pattern.matches(channel.name)) continue;
    for (const ChannelStatus& status : saved ? channels.saved_status(channel) : channels.current_status(channel)) {
      rows.push_back(values_of(catalog, status, saved).in_order_of(columns));
    }
  }
  const std::size_t others = std::exchange(listing.count, listing.count + rows.size());
  listing.row = [others, of_others = std::move(listing.row), rows = std::move(rows)](std::size_t index) {
    return index < others ? of_others(index) : std::optional(rows[index - others]);
  };
}

}  // namespace psgate::gateway::admin
