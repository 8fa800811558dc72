#include "broker/queues/handle.hpp"

#include "broker/core.hpp"
#include "broker/group/mirror.hpp"
#include "broker/intake.hpp"
#include "broker/pubsub/topic_check.hpp"

namespace psgate::broker {
namespace {

Rights rights_for(const OpenRequest& request) {
  if (request.managed) return 0;
  return request.other_rights | (request.input != InputMode::none ? rights::get : 0) |
         (request.browse ? rights::browse : 0) | (request.output ? rights::put : 0);
}

Status authorise(const Session& session, const std::optional<Principal>& alternate, const Route& route, Rights needed) {
  const auto who = session.acting_as(alternate);
  if (!who) return failure_of(who);
  const Authorities& authorities = session.core().authorities;
  if (!route.named) return authorities.check_topic(*who, *route.topic, (needed & ~rights::put) | rights::pub);
  if (auto allowed = authorities.check_queue(*who, route.named->definition(), needed); !allowed) return allowed;
  return route.topic && (needed & rights::put) != 0 ? authorities.check_topic(*who, *route.topic, rights::pub)
                                                    : Status();
}

Result<Route> route_for(const Core& core, const OpenRequest& request) {
  if (request.topic) {
    return check_topic_usable(core.catalog.queue_manager(), *request.topic).map([&] {
      return Route{.topic = request.topic};
    });
  }
  const bool reads = request.input != InputMode::none || request.browse;
  // An alias or a remote definition can be inquired even if it leads nowhere.
  const QueueView named = request.address.q_mgr.empty() ? core.catalog.queue(request.address.queue) : nullptr;
  auto route = resolve(core.catalog, request.address);
  if (!route && named && !reads && !request.output) return Route{.named = named};
  if (route && reads && (route->topic || route->remote || route->via)) {
    return fail(Reason::option_not_valid_for_type, "{} leads to {}, which cannot be read", request.address.queue,
                route->topic ? "a topic" : "another queue manager");
  }
  return route;
}

}  // namespace

Result<std::unique_ptr<Handle>> Handle::open(Session& session, const OpenRequest& request) {
  Core& core = session.core();
  auto route = route_for(core, request);
  if (!route) return failure_of(route);
  auto selector = Selector::compile(request.selector);
  if (!selector) return failure_of(selector);
  PSGATE_CHECK(selector->check_new());
  if (auto allowed = authorise(session, request.alternate, *route, rights_for(request)); !allowed)
    return failure_of(allowed);
  if (core.group && (request.input != InputMode::none || request.browse || request.output)) {
    PSGATE_CHECK(core.group->mirror().check_unique(*route));
  }
  const bool creates = route->named && route->named->definition().type == QueueType::model;
  if (creates) {
    const auto queue = core.catalog.create_from_model(route->named->definition(), request.dynamic_name,
                                                      request.alternate.value_or(session.principal).user);
    if (!queue) return failure_of(queue);
    route = Route{.named = *queue, .target = *queue};
    if (!(*queue)->is_temporary()) session.await_store();
  }
  if (request.input != InputMode::none) {
    if (auto opened = editable(*route->target).open_input(request.input); !opened) return failure_of(opened);
  }
  return std::unique_ptr<Handle>(new Handle(session, std::move(*route), request, std::move(*selector), creates));
}

Handle::Handle(Session& session, Route route, const OpenRequest& request, Selector selector, bool created)
    : session_(session),
      route_(std::move(route)),
      input_(request.input != InputMode::none),
      browse_(request.browse),
      output_(request.output),
      created_(created),
      rights_(rights_for(request)),
      alternate_(request.alternate),
      authorised_at_(session.core().authorities.version()) {
  for (const Queue* queue : {route_.named.get(), route_.target.get()}) {
    if (queue != nullptr) editable(*queue).count_handle(+1);
  }
  if (input_ || browse_) getter_.emplace(session, route_, std::move(selector), request.co_operative);
  if (output_ && route_.target) editable(*route_.target).count_output(+1);
}

Handle::~Handle() {
  getter_.reset();
  for (const Queue* queue : {route_.named.get(), route_.target.get()}) {
    if (queue != nullptr) editable(*queue).count_handle(-1);
  }
  if (const QueueView& queue = route_.target;
      queue && ((created_ && queue->is_temporary()) || (queue->retired && queue->open_handles() == 0))) {
    session_.core().catalog.destroy(editable(queue));
  }
  if (input_) editable(*route_.target).close_input();
  if (output_ && route_.target) editable(*route_.target).count_output(-1);
  if (route_.target && route_.target->is_shared()) session_.await_group();
}

Status Handle::check_authority() {
  const std::uint64_t version = session_.core().authorities.version();
  if (version == authorised_at_) return {};
  return authorise(session_, alternate_, route_, rights_).map([&] { authorised_at_ = version; });
}

Status Handle::check_open_for_output() const {
  return output_ ? Status() : fail(Reason::not_open_for_output, "{} is not open for output", name());
}

Result<std::size_t> Handle::put(Draft draft, PutRequest request) {
  PSGATE_CHECK(check_open_for_output());
  if (request.deferred && request.syncpoint && session_.branch() != nullptr) {
    return fail(Reason::options_error, "a deferred put ends with its connection, so it cannot be in an XA transaction");
  }
  Core& core = session_.core();
  if (draft.envelope.msg_id.empty()) draft.envelope.msg_id = {core.ids.next_id()};
  // What it causes later, as a command or by asking for a report, has no more authority than the put had.
  if (alternate_) draft.content.provenance.principal = *alternate_;
  const MsgId id = draft.envelope.msg_id;
  std::size_t matched = 0;
  PSGATE_CHECK(session_.perform(request.syncpoint, [&](UnitOfWork& unit) {
    return accept(unit, {std::move(draft), this, session_.principal, Source::outside, request.deferred,
                         std::move(request.publishing), request.delay})
        .map([&](std::size_t count) { matched = count; });
  }));
  ++puts_;
  if (route_.topic) last_put_ = core.scheduler.now();
  session_.await_memory();
  if (request.deferred) session_.note_deferred(editable(route_.target), id);

  return matched;
}

Status Handle::put(std::span<const Entry> pieces, bool syncpoint) {
  PSGATE_CHECK(check_open_for_output());
  if (pieces.size() > 1 && !syncpoint) {
    Envelope settled = pieces.front().envelope;
    apply_defaults(settled, route_.named->definition());
    if (settled.persistent()) PSGATE_CHECK(session_.check_no_unit_is_open());
  }
  const auto work = [&](UnitOfWork& unit) -> Status {
    for (const Entry& piece : pieces) PSGATE_CHECK(accept(unit, {piece, this, session_.principal}));
    return {};
  };
  PSGATE_CHECK(session_.perform(syncpoint, work, static_cast<std::int32_t>(pieces.size())));
  ++puts_;
  session_.await_memory();
  return {};
}

Result<Getter*> Handle::getter_for(const GetRequest& request) {
  if (request.needs_browse() && !browse_) return fail(Reason::not_open_for_browse, "{} is not open to browse", name());
  if (request.removes() && !input_) return fail(Reason::not_open_for_input, "{} is not open for input", name());
  if (request.lock && route_.target->is_shared()) {
    return fail(Reason::options_error, "{} is a shared queue, where MQGMO_LOCK is not supported", name());
  }
  return check_authority().map([&] { return &*getter_; });
}

Status Handle::dispose(Disposal disposal) {
  if (disposal == Disposal::keep) return {};
  if (!route_.named) return fail(Reason::option_not_valid_for_type, "only a dynamic queue can be deleted");
  Queue& queue = editable(*route_.named);
  const bool may_delete = queue.definition().type == QueueType::local &&
                          (queue.is_temporary() ? created_ : queue.definition().lifetime != Lifetime::predefined);
  if (!may_delete) {
    return fail(Reason::option_not_valid_for_type, "{} is not a dynamic queue that this handle may delete",
                queue.name());
  }
  const Principal& who = alternate_ ? *alternate_ : session_.principal;
  if (auto allowed = session_.core().authorities.check_queue(who, queue.definition(), rights::dlt); !allowed)
    return allowed;
  if (session_.core().subscriptions.find_owner(queue.name()) != nullptr) {
    return fail(Reason::object_in_use, "queue {} belongs to a subscription, and goes with that", queue.name());
  }
  if (queue.is_command_queue() && !queue.is_temporary()) {
    return fail(Reason::object_in_use, "queue {} is a stream, which the broker is reading", queue.name());
  }
  if (!queue.is_temporary() &&
      (queue.has_uncommitted_work() || (disposal == Disposal::delete_if_empty && queue.entries().size() > 0))) {
    return fail(Reason::q_not_empty, "queue {} holds messages or uncommitted work", queue.name());
  }
  session_.core().catalog.destroy(editable(route_.named));
  session_.await_store();
  return {};
}

}  // namespace psgate::broker
