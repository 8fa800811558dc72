#include "gateway/mqi/conversation.hpp"

#include "broker/group/group.hpp"
#include "codec/channel/compression.hpp"
#include "codec/plain_writer.hpp"
#include "gateway/mqi/counting.hpp"
#include "gateway/runtime/log.hpp"
#include "gateway/security/admission.hpp"

namespace psgate::gateway {
namespace {

using Type = wire::SegmentType;

constexpr std::int32_t max_selectors = 256;
constexpr std::int32_t max_attribute_characters = 64 * 1024;

std::string_view name_of(Type call) {
  constexpr std::string_view names[] = {"MQCONN", "MQDISC", "MQOPEN", "MQCLOSE", "MQGET",  "MQPUT", "MQPUT1", "MQSET",
                                        "MQINQ",  "MQCMIT", "MQBACK", "SPI",     "MQSTAT", "MQSUB", "MQSUBRQ"};
  const auto index = static_cast<std::size_t>(call) - static_cast<std::size_t>(Type::connect);
  return index < std::size(names) ? names[index] : "a call";
}

std::vector<std::int32_t> read_integers(codec::Reader& reader, std::string_view field, std::int32_t count) {
  std::vector<std::int32_t> integers(static_cast<std::size_t>(count));
  for (std::int32_t& integer : integers) reader.integer(field, integer);
  return integers;
}

// Before 9.3.0.1, IBM's Java client looks for the MQSRO in MQSUBRQ's reply four bytes too far on.
bool reads_sro_late(std::string_view product) {
  return product.size() == 12 && product.starts_with("MQJ") && product.substr(4) < "09030001";
}

Status check_counts(const wire::InquireCall& call) {
  if (call.selector_count < 0) return fail(Reason::selector_count_error, "SelectorCount is {}", call.selector_count);
  if (call.selector_count > max_selectors)
    return fail(Reason::selector_limit_exceeded, "over {} selectors", max_selectors);
  if (call.integer_count < 0 || call.integer_count > max_selectors) {
    return fail(Reason::int_attr_count_error, "IntAttrCount is {}", call.integer_count);
  }
  if (call.character_length < 0) return fail(Reason::char_attr_length_error, "CharAttrLength is negative");
  return {};
}

}  // namespace

Status Conversation::handle(wire::Reassembler::Whole whole) {
  return broker_.group() != nullptr ? handle_in_group(std::move(whole), GroupNeed::nothing)
                                    : carry_out(std::move(whole));
}

// The news may show that the call needs more.
Status Conversation::handle_in_group(wire::Reassembler::Whole whole, GroupNeed had) {
  const GroupNeed need = application_ ? group_need_of(*application_, whole) : GroupNeed::nothing;
  if (need <= had) return carry_out(std::move(whole));
  broker::Task retry = lifeline_.guard([this, whole = std::move(whole), need]() mutable {
    if (const Status handled = handle_in_group(std::move(whole), need); !handled)
      outlet_.abandon(handled.error().detail);
  });
  need == GroupNeed::news ? broker_.group()->synchronize(std::move(retry))
                          : broker_.group()->in_turnstile(std::move(retry));
  return {};
}

Status Conversation::carry_out(wire::Reassembler::Whole whole) {
  codec::Reader reader(whole.body, whole.header.coding);
  if (wire::is_xa_call(whole.header.type)) return xa(whole.header.type, reader);
  PSGATE_TRY(const auto header, codec::read<wire::ApiHeader>(reader));
  Request request{whole.header.type, header.handle, reader, whole.dropped, whole.body};
  Status handled = dispatch(request);
  if (handled || handled.error().truncated || handled.error().reason == Reason::connection_broken) return handled;

  // A structure with a wrong eye-catcher or version is the application's mistake, and goes back as it came.
  constexpr std::size_t longest_structures = 1024;
  codec::Writer echo = writer();
  echo.append(reader.rest().substr(0, longest_structures));
  reply(request.type, request.handle, outcome_of(handled), std::move(echo));
  return {};
}

Status Conversation::handle_signal(const wire::Segment& segment) {
  if (!async_gets_) return fail(Reason::connection_broken, "messages were asked for with no MQCONN");
  const auto answer_to = (segment.header.flags & wire::segment_flags::confirm_request) != 0
                             ? std::optional(segment.header.to.request)
                             : std::nullopt;
  codec::Reader reader(segment.body, segment.header.coding);
  if (segment.header.type == Type::notification) {
    return codec::read<wire::Notification>(reader).map(
        [&](const auto& it) { async_gets_->on_notification(it, answer_to); });
  }
  return codec::read<wire::RequestMessages>(reader).map(
      [&](const auto& it) { async_gets_->on_request(it, answer_to); });
}

Status Conversation::dispatch(Request& request) {
  if (request.type == Type::connect) return connect(request);
  if (!application_) return fail(Reason::hconn_error, "there has been no MQCONN");
  if (request.type > Type::spi && request.type <= Type::sub_request && !peer_.is_v7) {
    return fail(Reason::function_not_supported, "{} needs a V7 channel", name_of(request.type));
  }
  switch (request.type) {
    case Type::open:
      return open(request);
    case Type::close:
      return close(request);
    case Type::put:
      return put(request);
    case Type::put1:
      return put1(request);
    case Type::get:
      return get(request);
    case Type::inquire:
    case Type::set:
      return inquire_or_set(request);
    case Type::spi:
      return spi(request);
    case Type::disconnect:
      disconnect(request);
      return {};
    case Type::subscribe:
      return subscribe(request);
    case Type::sub_request:
      return request_publications(request);
    case Type::stat:
      return report_status(request);
    case Type::commit: {
      const Result<Reason> outcome = check_not_in_branch().and_then([this] { return commit(); });
      ++(outcome ? applications_.calls.commits : applications_.calls.failed_commits);
      reply(request.type, request.handle, outcome, writer());
      return {};
    }
    case Type::back_out:
      PSGATE_CHECK(check_not_in_branch());
      application_->async_puts.spoilt_unit = false;
      application_->session.back_out();
      ++applications_.calls.backouts;
      reply(request.type, request.handle, Reason::none, writer());
      return {};
    default:
      return fail(Reason::function_not_supported, "there is no call of type {:#x}",
                  static_cast<unsigned>(request.type));
  }
}

Status Conversation::check_not_in_branch() const {
  if (application_->session.branch() == nullptr) return {};
  return fail(Reason::environment_error, "inside an XA transaction, only its coordinator can commit or back out");
}

Result<Reason> Conversation::commit() {
  if (!std::exchange(application_->async_puts.spoilt_unit, false)) {
    application_->session.commit();
    return Reason::none;
  }
  application_->session.back_out();
  return fail(Reason::backed_out, "an asynchronous put in the unit of work failed; MQSTAT says why");
}

Status Conversation::connect(Request& request) {
  const std::size_t size = request.reader.remaining();
  PSGATE_TRY(const auto call, codec::read<wire::ConnectCall>(request.reader));
  const std::string& name = broker_.catalog().queue_manager().name;
  if (application_) {
    answer_connect(call, size, Reason::already_connected);
  } else if (broker_.quiescing()) {
    answer_connect(call, size, outcome_of(broker_.check_running()));
  } else if (applications_.all.size() >= applications_.limits.conversations) {
    answer_connect(call, size,
                   fail(Reason::max_conns_limit_reached, "there are already {} conversations; see --max-connections",
                        applications_.limits.conversations));
  } else if (!call.q_mgr.empty() && !call.q_mgr.starts_with('*') && call.q_mgr != name &&
             call.q_mgr != broker_.catalog().queue_manager().group) {
    answer_connect(call, size,
                   fail(Reason::q_mgr_name_error, "the application asked for {}, and this is {}; see --qmgr",
                        codec::quoted(call.q_mgr), name));
  } else {
    claim.appl_name = call.appl_name;
    claim.appl_type = call.appl_type;
    applications_.admission.admit(peer_, claim, lifeline_.guard([this, call, size](Result<broker::Principal> who) {
      if (!who) return answer_connect(call, size, tl::make_unexpected(std::move(who.error())));
      // It may hold exclusive handles, subscriptions and temporary queues that the client is about to ask for.
      Application* const former = applications_.former_connection(call, *who);
      const bool was_coordinated = former != nullptr && former->xa.is_open();
      if (former != nullptr) former->outlet.abandon("its client has reconnected from " + peer_.address.to_string());
      // Others may have come in since the offer, or while the password was checked.
      if (const Status room = check_channel_has_room(); !room) return answer_connect(call, size, outcome_of(room));
      application_.emplace(applications_, peer_, outlet_, call, std::move(*who));
      // The client makes no XA call again, but goes on working for a branch that is gone.
      if (was_coordinated) application_->xa.open();
      async_gets_.emplace(*application_, [this](const Error& error) { log_failure(Type::get, error); });
      log::debug("{}: {} connected as {}", peer_.description(), call.appl_name, application_->user());
      answer_connect(application_->identity, size, Reason::none);
    }));
  }
  return {};
}

Status Conversation::check_channel_has_room() const {
  const auto* channel = broker_.catalog().find<broker::ChannelDefinition>(peer_.channel);
  return channel != nullptr ? applications_.check_instances(*channel, peer_) : Status();
}

void Conversation::answer_connect(const wire::ConnectCall& call, std::size_t size, const Result<Reason>& outcome) {
  if (!outcome) ++applications_.calls.failed_connects;
  // Clients expect a block as long as their own.
  wire::ConnectCall echo = call;
  echo.extension.clear();
  codec::Bytes answer = writer_with(echo).finish().value_or("");
  answer.resize(size);
  codec::Writer body = writer();
  body.append(answer);
  reply(Type::connect, 0, outcome, std::move(body));
}

void Conversation::disconnect(const Request& request) {
  async_gets_.reset();
  application_->has_disconnected = true;
  application_->xa.leave();
  // JMS commits what it means to. Anything left was done by an XA session that a restart has made look like any other.
  if (peer_.is_java() && !former_id_in(application_->identity).empty()) application_->session.back_out();
  const Result<Reason> outcome = commit().value_or(Reason::backed_out);
  application_->session.when_settled([this, outcome, handle = request.handle] {
    broker_.scheduler().soon(lifeline_.guard([this, outcome, handle] {
      application_.reset();
      const auto answer =
          lifeline_.guard([this, outcome, handle] { reply(Type::disconnect, handle, outcome, writer()); });
      if (broker_.group() == nullptr) return broker::Task(answer)();
      // The application may go straight on to another member, which must find its queues closed.
      broker_.group()->synchronize([&broker = broker_, answer] { broker.when_stored(answer); });
    }));
  });
}

Status Conversation::open(Request& request) {
  PSGATE_TRY(auto call, codec::read<wire::OpenCall>(request.reader));
  const auto opened = open(call);
  reply(request.type, handle_of(opened), outcome_of(opened), writer_with(call));
  return {};
}

Result<Opened> Conversation::open(wire::OpenCall& call) {
  const bool is_policy_queue = call.od.object_name == policy_queue;
  auto opened = mqopen(*application_, call);
  expects_failure_ = is_policy_queue && !opened;
  if (expects_failure_) return opened;
  counting::open(*application_, call.od.object_type,
                 opened ? application_->object(opened->handle).value_or(nullptr) : nullptr);
  return opened;
}

Status Conversation::close(Request& request) {
  PSGATE_TRY(const auto call, codec::read<wire::CloseCall>(request.reader));
  const Status closed = mqclose(*application_, request.handle, call);
  if (closed) async_gets_->forget(request.handle);
  reply(request.type, closed ? unusable_handle : request.handle, outcome_of(closed), writer());
  return {};
}

Status Conversation::put(Request& request) {
  PSGATE_TRY(auto&& call, codec::read<wire::PutCall>(request.reader));
  PSGATE_CHECK(check_data_length(request, call.length));
  const auto outcome = put_to(request, call);
  if (!ends_unanswered(request, call.pmo, outcome)) reply(request.type, request.handle, outcome, writer_with(call));
  return {};
}

Status Conversation::put1(Request& request) {
  PSGATE_TRY(auto call, codec::read<wire::Put1Call>(request.reader));
  PSGATE_CHECK(check_data_length(request, call.put.length));
  const auto outcome = check_data_fits(request, call.put.length).and_then([&] {
    return mqput1(*application_, call,
                  {request.reader.rest().substr(0, static_cast<std::size_t>(call.put.length)), request.bytes});
  });
  if (!ends_unanswered(request, call.put.pmo, outcome, &call.od))
    reply(request.type, request.handle, outcome, writer_with(call));
  return {};
}

// At the V6 level IBM's client passes the option on, and waits for MQPUT's reply all the same, but not for MQPUT1's.
bool Conversation::ends_unanswered(const Request& request, const wire::Pmo& pmo, const Result<Reason>& outcome,
                                   const wire::Od* od) {
  if ((!peer_.is_v7 && od == nullptr) || (pmo.options & wire::put_options::async_response) == 0) return false;
  wire::Sts destination{.resolved_object_name = pmo.resolved_q_name, .resolved_q_mgr_name = pmo.resolved_q_mgr_name};
  if (od != nullptr) {
    destination.object_type = od->object_type;
    destination.object_name = od->object_name;
    destination.object_q_mgr_name = od->object_q_mgr_name;
  } else if (const OpenObject* object = application_->object(request.handle).value_or(nullptr)) {
    if (object->kind == broker::Kind::topic) destination.object_type = wire::object_types::topic;
    destination.object_name = object->name;
    destination.resolved_object_name = object->resolved.queue;
    destination.resolved_q_mgr_name = object->resolved.q_mgr;
  }
  AsyncPuts& puts = application_->async_puts;
  puts.count(outcome, destination);
  if (!outcome) log_failure(request.type, outcome.error());
  const bool has_unit = !application_->xa.is_open() || application_->session.branch() != nullptr;
  if (!outcome && has_unit && (pmo.options & wire::put_options::syncpoint) != 0) puts.spoilt_unit = true;
  application_->session.when_settled([this] { outlet_.omit_reply(); });
  return true;
}

Status Conversation::report_status(Request& request) {
  PSGATE_TRY(auto call, codec::read<wire::StatCall>(request.reader));
  // The client answers the other types, which are about reconnection, by itself.
  if (call.status_type != wire::StatCall::async_errors)
    return fail(Reason::stat_type_error, "Type is {}", call.status_type);
  ++applications_.calls.status_calls;
  call.sts = application_->async_puts.take();
  reply(request.type, request.handle, Reason::none, writer_with(call));
  return {};
}

Status Conversation::subscribe(Request& request) {
  PSGATE_TRY(auto call, codec::read<wire::SubscribeCall>(request.reader));
  application_->session.run_until_caught_up([this, call, queue = request.handle]() mutable {
    wire::Lsd none;
    const auto handle = mqsub(*application_, call.sd, queue, none);
    if (application_->session.is_catching_up()) return;
    call.subscription = handle.value_or(unusable_handle);
    reply(Type::subscribe, queue, outcome_of(handle), writer_with(call));
  });
  return {};
}

Status Conversation::request_publications(Request& request) {
  PSGATE_TRY(auto call, codec::read<wire::SubRequestCall>(request.reader));
  application_->session.run_until_caught_up([this, call, handle = request.handle]() mutable {
    const Status requested = mqsubrq(*application_, handle, call);
    if (application_->session.is_catching_up()) return;
    ++(requested ? applications_.calls.requests : applications_.calls.failed_requests);
    codec::Writer body = writer();
    if (reads_sro_late(peer_.product)) body.reserved(4);
    body.structure(call);
    reply(Type::sub_request, handle, outcome_of(requested), std::move(body));
  });
  return {};
}

Result<Reason> Conversation::put_to(const Request& request, wire::PutCall& call, PutTiming timing) {
  PSGATE_TRY(OpenObject* const object, application_->object(request.handle));
  PSGATE_CHECK(check_data_fits(request, call.length));
  const codec::ByteView data = request.reader.rest().substr(0, static_cast<std::size_t>(call.length));
  return mqput(*application_, *object, call, {data, request.bytes}, timing);
}

Status Conversation::check_data_length(const Request& request, std::int32_t length) const {
  const std::size_t sent = request.reader.remaining() + request.dropped;
  const auto declared = static_cast<std::size_t>(length);
  const std::size_t slack = wire::Compression{peer_.compression} == wire::Compression::rle ? wire::most_rle_padding : 0;
  if (length >= 0 && sent >= declared && sent <= codec::padded_to_word(declared) + slack) return {};
  return fail(Reason::connection_broken, "a put's BufferLength is {}, and {} bytes follow", length, sent);
}

Status Conversation::check_data_fits(const Request& request, std::int32_t length) const {
  if (static_cast<std::size_t>(length) > peer_.max_message_length) {
    return fail(Reason::data_length_error, "the message has {} bytes, and the channel has MAXMSGL({})", length,
                peer_.max_message_length);
  }
  if (request.dropped == 0) return {};
  return fail(Reason::msg_too_big_for_q_mgr, "the message has {} bytes, and the queue manager has MAXMSGL({})", length,
              broker_.catalog().queue_manager().max_message_length);
}

Status Conversation::get(Request& request) {
  PSGATE_TRY(auto&& call, codec::read<wire::GetCall>(request.reader));
  mqget(*application_, request.handle, std::move(call), [this, handle = request.handle](Got& got) {
    reply(Type::get, handle, got.outcome, writer_with(got.call), got.data.message, std::move(got.data.body_owner));
  });
  return {};
}

Status Conversation::inquire_or_set(Request& request) {
  codec::Reader& reader = request.reader;
  PSGATE_TRY(auto call, codec::read<wire::InquireCall>(reader));
  PSGATE_CHECK(check_counts(call));
  AttributeValues values{read_integers(reader, "Selectors", call.selector_count)};
  if (request.type == Type::set) {
    values.integers = read_integers(reader, "IntAttrs", call.integer_count);
    values.characters = reader.take("CharAttrs", static_cast<std::size_t>(call.character_length));
    PSGATE_CHECK(reader.status());
    const Status set = mqset(*application_, request.handle, values);
    counting::inquire_or_set(*application_, application_->object(request.handle).value_or(nullptr), true,
                             set.has_value());
    reply(request.type, request.handle, outcome_of(set), writer());
    return {};
  }
  PSGATE_CHECK(reader.status());
  values.integers.resize(static_cast<std::size_t>(call.integer_count));
  values.characters.resize(static_cast<std::size_t>(std::min(call.character_length, max_attribute_characters)));
  const auto outcome = mqinq(*application_, request.handle, values);
  counting::inquire_or_set(*application_, application_->object(request.handle).value_or(nullptr), false,
                           outcome.has_value());
  call.character_length = static_cast<std::int32_t>(values.characters.size());
  codec::Writer body = writer_with(call);
  for (const std::int32_t selector : values.selectors) body.integer("Selectors", selector);
  for (const std::int32_t integer : values.integers) body.integer("IntAttrs", integer);
  body.append(values.characters);
  reply(request.type, request.handle, outcome, std::move(body));
  return {};
}

void Conversation::reply(Type call, wire::Handle handle, const Result<Reason>& outcome, codec::Writer body,
                         const codec::Spliced& message, BodyOwner body_owner) {
  if (!outcome && !std::exchange(expects_failure_, false)) log_failure(call, outcome.error());
  codec::Bytes start = body.finish().value_or("");
  const std::size_t size = wire::ApiHeader::size + start.size() + message.size();
  const wire::ApiHeader header{.reply_length = static_cast<std::uint32_t>(wire::segment_header_size + size),
                               .completion = !outcome                   ? codec::Completion::failed
                                             : *outcome == Reason::none ? codec::Completion::ok
                                                                        : codec::Completion::warning,
                               .reason_code = outcome ? *outcome : outcome.error().reason,
                               .handle = handle};
  codec::PlainWriter front(start.insert(0, wire::ApiHeader::size, '\0').append(message.headers).data(), peer_.coding);
  wire::ApiHeader::fields(header, front);
  auto send = [this, call, start = std::move(start), data = message.body, data_size = message.size(),
               owner = std::move(body_owner)] { outlet_.reply(wire::reply_to(call), start, data, owner, data_size); };

  application_ ? application_->session.when_settled(std::move(send)) : send();
}

void Conversation::log_failure(Type call, const Error& error) {
  if (error.reason == Reason::no_msg_available || error.reason == Reason::xwait_canceled) return;
  const std::string line = fmt::format("{}: {} failed: {}", peer_.description(), name_of(call), describe(error));
  if (error.reason == Reason::not_authorized) return applications_.log.write(log::Level::warning, line);
  // An application that retries without pause must not fill the log.
  if (std::exchange(last_logged_, error.reason) != error.reason) log::write(log::Level::info, line);
}

}  // namespace psgate::gateway
