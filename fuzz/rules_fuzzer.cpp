// The input is a dead-letter handler's rules table.
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "fuzz/checks.hpp"
#include "gateway/tools/rules_table.hpp"

namespace psgate::fuzz {
namespace {

namespace tools = gateway::tools;

// What the rules would do with one message, or else where the faults are.
std::string outcome_of(std::string_view table) {
  const tools::DeadLetter letter{{.reply_to_q = "REPLY", .put = {6, "caf\xC3\xA9"}},
                                 {.cause = codec::Reason::q_full, .dest_q_name = "PAY.IN", .dest_q_mgr_name = "QM1"}};
  const auto lines = static_cast<std::size_t>(std::ranges::count(table, '\n')) + 1;
  const auto rules = tools::read_rules_table(table);
  std::string outcome;
  if (!rules) {
    require(!rules.error().empty(), "a table that is refused has a fault");
    for (const auto& [line, column, detail] : rules.error()) {
      require(line >= 1 && line <= lines && column >= 1 && column <= table.size() + 1, "a fault is in the table");
      require(detail.find_first_of("\n\r\x1B") == std::string::npos, "a fault is one printable line");
      outcome += fmt::format("{}:{} ", line, column);
    }
    return outcome;
  }
  require(!rules->in_order.empty(), "a table that is accepted has a rule");
  for (const tools::Rule& rule : rules->in_order) {
    const std::string queue = rule.destination_of(letter).queue;
    require(rule.action != tools::Action::forward || (!queue.empty() && queue.size() <= 48), "a forward has a queue");
    outcome += fmt::format("{} {} {} ", rule.line, rule.matches(letter), queue);
  }
  return outcome;
}

}  // namespace
}  // namespace psgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace psgate::fuzz;
  const std::string table(view_of(data, size));
  require(outcome_of(table) == outcome_of(boost::replace_all_copy(table, "\n", " \r\n")),
          "the ends of the lines make no difference");
  return 0;
}
