#include "gateway/tools/tool.hpp"

#include "codec/reader.hpp"
#include "codec/writer.hpp"

namespace psgate::gateway::tools {

Result<std::string> dead_letter_queue_of(client::Connection& connection) {
  constexpr std::int32_t selector = 2006, width = 48;
  const codec::Coding coding = client::Options().coding;
  PSGATE_TRY(const client::Queue q_mgr,
             connection.open_queue({.object_type = wire::object_types::queue_manager}, wire::open_options::inquire));
  codec::Writer selectors(coding);
  selectors.integer("Selectors", selector);
  PSGATE_TRY(const codec::Bytes asked, selectors.finish());
  PSGATE_TRY(const auto answer,
             connection.call(q_mgr.handle, wire::InquireCall{.selector_count = 1, .character_length = width}, asked));
  PSGATE_CHECK(connection.close(q_mgr));
  if (answer.failed()) return fail(answer.reason(), "MQINQ of DEADQ failed");
  codec::Reader reader(answer.data, coding);
  std::string name;
  reader.reserved(asked.size());
  reader.text("CharAttrs", name, width);
  PSGATE_CHECK(reader.status());
  if (name.empty()) return fail(Reason::unknown_object_name, "the queue manager has no DEADQ");
  return name;
}

bool ends_connection(Reason reason) {
  return reason == Reason::connection_broken || reason == Reason::q_mgr_quiescing || reason == Reason::q_mgr_stopping ||
         reason == Reason::connection_quiescing || reason == Reason::connection_stopping;
}

}  // namespace psgate::gateway::tools
