#include "gateway/admin/script.hpp"

#include "codec/text.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/mqsc_text.hpp"

namespace psgate::gateway::admin {

Status run_statement(Context& gateway, const Caller& caller, std::string_view text,
                     const std::function<void(std::string_view)>& print) {
  PSGATE_TRY(Reply reply, run_text(gateway, caller, text));
  if (const std::string preamble = preamble_of(reply); !preamble.empty()) print(preamble);
  while (!reply.is_gathered()) {
  }
  for (std::size_t index = 0; index < reply.count; ++index) {
    const std::optional<Row> row = reply.row(index);
    if (!row) continue;
    reply.if_no_rows.reset();
    print(text_of(*row, reply.heading));
  }
  return reply.if_no_rows ? tl::make_unexpected(*reply.if_no_rows) : Status();
}

ScriptReport run_script(Context& gateway, std::string_view script, bool ignore_security) {
  ScriptReport report;
  for (const Statement& statement : split(script)) {
    if (is_end(statement)) break;
    auto reply = run_text(gateway,
                          {.principal = broker::Principal::queue_manager(),
                           .ignore_security = ignore_security,
                           .keep_existing = true,
                           .deed = {.origin = events::Origin::script_at_start}},
                          statement.text);
    if (reply) {
      while (!reply->is_gathered()) {
      }
      for (const Finding& finding : reply->findings) {
        (finding.is_alarming() ? report.breaks : report.notes)
            .push_back({statement.place_of(0), codec::printable(finding.to_string())});
      }
      for (const std::string& note : reply->notes)
        report.notes.push_back({statement.place_of(0), codec::printable(note)});
      continue;
    }
    const Error& error = reply.error();
    report.faults.push_back({statement.place_of(error.offset.value_or(0)), cause_of(error)});
  }
  return report;
}

}  // namespace psgate::gateway::admin
