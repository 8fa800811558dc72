// The JSON API's operations. Each has its caller's authority, and its change is synced before the answer goes out.
#pragma once

#include <boost/json/value.hpp>

#include "codec/text.hpp"
#include "gateway/admin/context.hpp"
#include "gateway/http/exchange.hpp"

namespace psgate::gateway::http {

namespace json = boost::json;

// It lasts no longer than the function that is given it.
struct Call {
  admin::Context& gateway;
  broker::Principal who;
  const Request& request;
  std::string type;  // The end of the path.
  json::object body;

  [[nodiscard]] static Result<Call> of(admin::Context& gateway, const broker::Principal& who, const Request& request,
                                       std::string type);

  [[nodiscard]] broker::Broker& broker() const { return gateway.broker; }
  // From the query.
  [[nodiscard]] Result<std::uint64_t> number(const std::string& name, std::uint64_t otherwise,
                                             std::uint64_t most) const;
  // From the body.
  template <class T>
  [[nodiscard]] Result<T> member(const std::string& name, T otherwise) const;
};

using Done = std::function<void(const Result<json::value>&)>;

// As it is if it is UTF-8, and otherwise with escapes.
[[nodiscard]] json::string text(std::string_view bytes);

[[nodiscard]] bool means_absence(Reason reason);

// overview.cpp
Result<json::value> overview(const Call& call);
// objects.cpp
void list_objects(const Call& call, const Done& done);
Result<json::value> change_object(const Call& call);
Result<json::value> clear_queue(const Call& call);
Result<json::value> resolve_transaction(const Call& call);
void explain(const Call& call, const Done& done);
void run_mqsc(const Call& call, const Done& done);
// reading.cpp
void browse(const Call& call, const Done& done);
void show_message(const Call& call, const Done& done);
void show_retained(const Call& call, const Done& done);
Result<json::value> inspect_dump(const Call& call);
// sending.cpp
Result<json::value> send_message(const Call& call);
void retry_dead_letter(const Call& call, const Done& done);

// The local queue that the query names, if the caller has those rights on it.
[[nodiscard]] Result<broker::QueueView> queue_of(const Call& call, broker::Rights needed);
// Calls back once the message that the query names is in memory.
using Visit = std::function<Result<json::value>(const broker::QueueView&, broker::EntryList::Found)>;
void with_message(const Call& call, broker::Rights needed, const Done& done, const Visit& visit);
// A message's place on its queue, as text and back.
[[nodiscard]] std::string id_of(broker::Position position);
[[nodiscard]] Result<broker::Position> position_of(std::string_view id);

}  // namespace psgate::gateway::http
