// DISPLAY TRANS and RESOLVE TRANS, which do what MQ's dspmqtrn and rsvmqtrn do.
#include <boost/algorithm/string/case_conv.hpp>

#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::Branch;

struct BranchStatus {
  const Branch& branch;
  Branch::Work work;
  std::int64_t age;

  [[nodiscard]] int state() const {
    constexpr int idle = 0;
    return branch.state == Branch::State::open && branch.working == 0 ? idle : static_cast<int>(branch.state);
  }
  [[nodiscard]] std::vector<std::string> queues() const {
    constexpr std::size_t most = 100;
    return {work.queues.begin(), std::next(work.queues.begin(), static_cast<int>(std::min(work.queues.size(), most)))};
  }
};

// clang-format off
const Cells<BranchStatus>& branch_cells() {
  using Subject = BranchStatus;
  static const Cells<Subject> cells{
      {{"TRANS",    0, name()},    PSGATE_CELL(it.branch.name())},
      {{"STATE",    0, choice({{"IDLE", 0}, {"ACTIVE", 1}, {"RBONLY", 2}, {"PREPARED", 3}, {"HEURCOM", 4}, {"HEURRB", 5}})}, PSGATE_CELL(it.state())},
      {{"FORMATID", 0, number()},  PSGATE_CELL(it.branch.xid.format)},
      {{"GTRID",    0, text(128)}, PSGATE_CELL(codec::to_hex(it.branch.xid.global))},
      {{"BQUAL",    0, text(128)}, PSGATE_CELL(codec::to_hex(it.branch.xid.branch))},
      {{"USERID",   0, text(64)},  PSGATE_CELL(it.branch.user)},
      {{"QMNAME",   0, name()},    PSGATE_CELL(it.branch.member)},
      {{"AGE",      0, number()},  PSGATE_CELL(it.age)},
      {{"UOWSTDA",  0, text(12)},  PSGATE_CELL(broker::date_of(it.branch.started))},
      {{"UOWSTTI",  0, text(8)},   PSGATE_CELL(broker::time_of(it.branch.started))},
      {{"PUTS",     0, number()},  PSGATE_CELL(it.work.puts)},
      {{"GETS",     0, number()},  PSGATE_CELL(it.work.gets)},
      {{"QUEUES",   0, texts(48)}, PSGATE_CELL(it.queues())}};
  return cells;
}
// clang-format on

Result<std::vector<std::uint64_t>> branches_named(const Request& request, const NamePattern& pattern) {
  const broker::Branches& branches = request.broker().branches();
  std::vector<std::uint64_t> numbers = branches.numbers();
  std::erase_if(numbers, [&](std::uint64_t one) { return !pattern.matches(branches.find(one)->name()); });
  if (!numbers.empty() || pattern.is_generic()) return numbers;
  return fault(request.object, Reason::unknown_object_name, "there is no such transaction; see DISPLAY TRANS(*)");
}

}  // namespace

Result<Reply> display_transactions(Request& request) {
  PSGATE_CHECK(request.check(broker::Kind::queue_manager, {}, broker::rights::dsp));
  const std::string wanted = boost::to_upper_copy(request.name().value_or("*"));
  PSGATE_TRY(std::vector<std::uint64_t> numbers, branches_named(request, NamePattern(wanted)));
  Reply listing{"PSG1017: Display transaction details.", {}, numbers.size()};
  listing.row = [&broker = request.broker(), numbers = std::move(numbers)](std::size_t index) -> std::optional<Row> {
    const Branch* branch = broker.branches().find(numbers[index]);
    if (branch == nullptr) return std::nullopt;
    const std::int64_t age = (broker.scheduler().now() - branch->started) / std::chrono::seconds(1);
    return row_of(branch_cells(), {*branch, branch->work(), std::max<std::int64_t>(age, 0)});
  };
  if (listing.count == 0) listing.notes.emplace_back("there are no such transactions");
  return narrow(request, {columns_of(branch_cells()), "TRANS STATE", true}, std::move(listing));
}

Result<Reply> resolve_transaction(Request& request) {
  PSGATE_CHECK(request.check_administrator("resolve a transaction"));
  const Column actions{"ACTION", 0, choice({{"COMMIT", 0}, {"BACKOUT", 1}, {"FORGET", 2}})};
  PSGATE_TRY(const std::int64_t action, request.take<std::int64_t>(actions, -1));
  PSGATE_CHECK(request.check_all_taken());

  PSGATE_TRY(std::string wanted, request.name());
  boost::to_upper(wanted);
  const NamePattern pattern(wanted);
  if (action < 0 || pattern.is_generic()) {
    return fault(request.object, Reason::parm_syntax_error,
                 "name one transaction, and say ACTION(COMMIT), ACTION(BACKOUT) or ACTION(FORGET)");
  }
  PSGATE_TRY(const std::vector<std::uint64_t> numbers, branches_named(request, pattern));
  const auto resolution = static_cast<broker::Branches::Resolution>(action);
  PSGATE_CHECK(at(request.object, request.broker().administration().resolve(numbers.front(), resolution)));
  constexpr std::string_view deeds[] = {"committed", "backed out", "forgotten"};
  const std::string& user = request.caller.principal.user;
  log::warning("transaction {} was {} by {}", wanted, deeds[action],
               user.empty() ? "an operator" : "user " + codec::quoted(user));
  constexpr std::string_view headings[] = {"PSG1018: Transaction committed.", "PSG1018: Transaction backed out.",
                                           "PSG1018: Transaction forgotten."};
  return Reply{headings[action]};
}

}  // namespace psgate::gateway::admin
