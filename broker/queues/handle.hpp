// A queue or a topic that a session has open.
#pragma once

#include "broker/queues/getter.hpp"
#include "broker/submission.hpp"

namespace psgate::broker {

struct OpenRequest {
  Address address;
  std::optional<std::string> topic;    // Whole. It takes the place of the address.
  std::string dynamic_name = "AMQ.*";  // If the address is a model's.
  InputMode input = InputMode::none;
  bool browse = false, output = false, co_operative = false;
  std::string selector;
  bool managed = false;                // It is a subscription's queue, which needs no authority of its own.
  Rights other_rights = 0;             // To inquire, set or give context.
  std::optional<Principal> alternate;  // Whose authority counts in place of the session's.
};

struct PutRequest {
  bool syncpoint = false;
  bool deferred = false;
  PublishOptions publishing;  // If the route ends at a topic.
  Duration delay{0};          // Before it is delivered.
};

enum class Disposal { keep, delete_if_empty, purge };

class Handle {
 public:
  // Opening a model creates a queue. A temporary one is deleted with the handle.
  [[nodiscard]] static Result<std::unique_ptr<Handle>> open(Session& session, const OpenRequest& request);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle();

  [[nodiscard]] const Route& route() const { return route_; }
  [[nodiscard]] bool created_its_queue() const { return created_; }
  [[nodiscard]] std::int64_t puts() const { return puts_; }
  [[nodiscard]] WallTime last_put() const { return last_put_; }
  // Fails if the authority with which it was opened has been taken away since.
  [[nodiscard]] Status check_authority();

  // Returns how many subscribers matched; 1 if the route ends at a queue.
  [[nodiscard]] Result<std::size_t> put(Draft draft, PutRequest request);
  // Puts all of these or none: the segments of a message, or just one entry. See Session::entry_of().
  [[nodiscard]] Status put(std::span<const Entry> pieces, bool syncpoint);
  // Fails unless the handle is open for what the request needs.
  [[nodiscard]] Result<Getter*> getter_for(const GetRequest& request);
  // Null unless it is open to get or browse.
  [[nodiscard]] Getter* getter() { return getter_ ? &*getter_ : nullptr; }
  // What MQCLOSE does to a dynamic queue before the handle goes.
  [[nodiscard]] Status dispose(Disposal disposal);

 private:
  Handle(Session& session, Route route, const OpenRequest& request, Selector selector, bool created);

  [[nodiscard]] Status check_open_for_output() const;
  [[nodiscard]] std::string_view name() const { return route_.named ? route_.named->name() : *route_.topic; }

  Session& session_;
  Route route_;
  bool input_, browse_, output_, created_;
  Rights rights_;
  std::optional<Principal> alternate_;
  std::uint64_t authorised_at_;  // A version of the authorities.
  std::int64_t puts_ = 0;
  WallTime last_put_{};
  std::optional<Getter> getter_;
};

}  // namespace psgate::broker
