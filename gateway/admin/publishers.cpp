// DISPLAY PUBLISHER and CLEAR PUBLISHER, for the registrations that RegPub and Publish commands have made.
#include "broker/transaction.hpp"
#include "codec/pubsub/command.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;

struct RegisteredPublisher {
  const broker::Publisher& publisher;
  broker::WallTime now;

  [[nodiscard]] bool has(std::int32_t option) const { return (publisher.options & option) != 0; }
  [[nodiscard]] std::string expiry() const {
    using Tenths = std::chrono::duration<std::int64_t, std::deci>;
    if (publisher.expires == broker::never) return "UNLIMITED";
    return std::to_string(std::max<std::int64_t>(std::chrono::ceil<Tenths>(publisher.expires - now).count(), 0));
  }
};

// clang-format off
const Cells<RegisteredPublisher>& registration_cells() {
  using Subject = RegisteredPublisher;
  using namespace codec::reg_options;
  static const Cells<Subject> cells{
      {{"PUBLISHER", 0, text(broker::longest_text)}, PSGATE_CELL(it.publisher.topic)},
      {{"STREAM",    0, name()},    PSGATE_CELL(it.publisher.stream)},
      {{"QNAME",     0, name()},    PSGATE_CELL(it.publisher.address.queue)},
      {{"QMNAME",    0, name()},    PSGATE_CELL(it.publisher.address.q_mgr)},
      {{"CORRELID",  0, bytes(24)}, PSGATE_CELL(codec::view_of(it.publisher.correl_id.bytes))},
      {{"USERID",    0, text(64)},  PSGATE_CELL(it.publisher.user)},
      {{"ANON",      0, no_yes()},  PSGATE_CELL(it.has(anonymous))},
      {{"LOCAL",     0, no_yes()},  PSGATE_CELL(it.has(local))},
      {{"DIRECTREQ", 0, no_yes()},  PSGATE_CELL(it.has(direct_requests))},
      {{"IMPLICIT",  0, no_yes()},  PSGATE_CELL(it.publisher.implicit)},
      {{"DURABLE",   0, no_yes()},  PSGATE_CELL(it.publisher.durable)},
      {{"EXPIRY",    0, text(12)},  PSGATE_CELL(it.expiry())},
      {{"REGDATE",   0, text(12)},  PSGATE_CELL(broker::date_of(it.publisher.registered))},
      {{"REGTIME",   0, text(8)},   PSGATE_CELL(broker::time_of(it.publisher.registered))}};
  return cells;
}
// clang-format on

std::vector<std::uint64_t> publishers_on(const broker::Broker& broker, const NamePattern& topics) {
  std::vector<std::uint64_t> numbers;
  for (const auto& [number, publisher] : broker.publishers().all()) {
    if (topics.matches(publisher.topic)) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

Result<Reply> display_publishers(Request& request) {
  PSGATE_CHECK(request.check(broker::Kind::queue_manager, {}, broker::rights::dsp));
  std::vector<std::uint64_t> numbers = publishers_on(request.broker(), NamePattern(request.name().value_or("*")));
  Reply listing{"PSG1030: Display publisher details.", {}, numbers.size()};
  const bool sees_anonymous = request.check(broker::Kind::queue_manager, {}, broker::rights::altusr).has_value();
  listing.row = [&broker = request.broker(), caller = request.caller.principal, numbers = std::move(numbers),
                 sees_anonymous](std::size_t index) -> std::optional<Row> {
    const broker::Publisher* one = broker.publishers().find(numbers[index]);
    if (one == nullptr || (one->anonymous && !sees_anonymous)) return std::nullopt;
    const std::string topic = broker::join_topic(broker.catalog().prefix_of_stream(one->stream), one->topic);
    if (!broker.authorities().check_topic(caller, topic, broker::rights::dsp)) return std::nullopt;
    return row_of(registration_cells(), {*one, broker.scheduler().now()});
  };
  if (listing.count == 0) listing.notes.emplace_back("there are no such publishers");
  return narrow(request, {columns_of(registration_cells()), "PUBLISHER STREAM QNAME", true}, std::move(listing));
}

Result<Reply> clear_publishers(Request& request) {
  PSGATE_CHECK(request.check_administrator("clear the registrations of publishers"));
  PSGATE_TRY(std::string topic, request.name());
  PSGATE_TRY(const std::string stream, request.take({"STREAM", 0, name()}, std::string()));
  PSGATE_TRY(const std::string queue, request.take({"QNAME", 0, name()}, std::string()));
  PSGATE_CHECK(request.check_all_taken());
  std::vector<std::uint64_t> numbers = publishers_on(request.broker(), NamePattern(std::move(topic)));
  std::erase_if(numbers, [&](std::uint64_t number) {
    const broker::Publisher& one = *request.broker().publishers().find(number);
    return (!stream.empty() && one.stream != stream) || (!queue.empty() && one.address.queue != queue);
  });
  if (numbers.empty() && !request.caller.is_trial) {
    return fault(request.object, Reason::not_registered, "there is no such publisher; see DISPLAY PUBLISHER(*)");
  }
  Reply reply{"PSG1031: Publishers cleared.", {fmt::format("{} registration(s) removed", numbers.size())}};
  broker::Transaction transaction(request.broker());
  PSGATE_CHECK(transaction.change_publishers({.removed = std::move(numbers)}));
  transaction.commit();
  return reply;
}

}  // namespace psgate::gateway::admin
