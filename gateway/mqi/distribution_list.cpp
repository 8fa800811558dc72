#include "gateway/mqi/distribution_list.hpp"

#include "gateway/mqi/segmentation.hpp"

namespace psgate::gateway {
namespace listing {
namespace {

// How each queue of a list has fared in one call.
class Outcomes {
 public:
  void add(const Result<Reason>& outcome, const OpenObject* queue) {
    using enum codec::Completion;
    records_.push_back(outcome ? wire::ResponseRecord{*outcome == Reason::none ? ok : warning, *outcome}
                               : wire::ResponseRecord{failed, outcome.error().reason});
    ++(!outcome ? counts_.invalid : queue->queue->route().remote ? counts_.unknown : counts_.known);
    if (!outcome && !first_failure_) first_failure_ = outcome.error();
  }

  [[nodiscard]] Result<Reason> report(wire::DestinationCounts& counts,
                                      std::vector<wire::ResponseRecord>& responses) const {
    counts = counts_;
    std::ranges::copy(std::span(records_).first(std::min(records_.size(), responses.size())), responses.begin());
    const Reason first = records_.front().reason_code;
    const bool are_alike = std::ranges::all_of(records_, [&](const auto& it) { return it.reason_code == first; });
    if (!first_failure_ || counts_.known + counts_.unknown > 0) return are_alike ? first : Reason::multiple_reasons;
    if (are_alike) return tl::make_unexpected(*first_failure_);
    return fail(Reason::multiple_reasons, "every queue of the list failed; the first because {}",
                first_failure_->detail);
  }

 private:
  std::vector<wire::ResponseRecord> records_;
  wire::DestinationCounts counts_;
  std::optional<Error> first_failure_;
};

Status check_list(const Application& application, const wire::OpenCall& call) {
  using namespace wire::open_options;
  const wire::Od& od = call.od;
  if (od.recs_present < 0 || od.recs_present > wire::most_list_records || od.object_type != wire::object_types::queue) {
    return fail(Reason::recs_present_error, "RecsPresent is {}; a list has 1 to {} queues, and nothing else",
                od.recs_present, wire::most_list_records);
  }
  if (od.objects.empty()) return fail(Reason::object_records_error, "the MQOD has no object records");
  if ((call.options & (any_input | browse | inquire | set)) != 0) {
    return fail(Reason::option_not_valid_for_type, "a distribution list can be opened only for output");
  }
  return application.check_room_for_objects(od.objects.size() + 1);
}

Result<OpenObject> open_member(Application& application, const wire::OpenCall& list, const wire::ObjectRecord& record) {
  const auto route = broker::resolve(application.broker().catalog(), {record.object_name, record.object_q_mgr_name});
  if (route && (route->topic || route->named->definition().type == broker::QueueType::model)) {
    return fail(Reason::q_type_error, "{} leads to a topic or a model, which a list cannot have", record.object_name);
  }
  wire::OpenCall call{.od = {.object_name = record.object_name,
                             .object_q_mgr_name = record.object_q_mgr_name,
                             .alternate_user_id = list.od.alternate_user_id},
                      .options = list.options};
  return open_object(application, call);
}

Status check_put_records(const wire::Pmo& pmo) {
  using namespace wire::put_record_fields;
  constexpr std::int32_t sets_identity =
      wire::common_options::set_identity_context | wire::common_options::set_all_context;
  const std::int32_t present = pmo.put_record_fields;
  if (pmo.recs_present < 0 || pmo.recs_present > wire::most_list_records) {
    return fail(Reason::recs_present_error, "the MQPMO's RecsPresent is {}", pmo.recs_present);
  }
  if (pmo.recs_present == 0) return {};
  if ((present & ~(2 * accounting_token - 1)) != 0 || (present == 0 && !pmo.put_records.empty())) {
    return fail(Reason::pmo_record_flags_error, "PutMsgRecFields is {:#x}", present);
  }
  if ((present & accounting_token) != 0 && (pmo.options & sets_identity) == 0) {
    return fail(Reason::pmo_record_flags_error,
                "an AccountingToken in the put records needs an option that sets context");
  }
  if (present != 0 && pmo.put_records.empty()) return fail(Reason::put_msg_records_error, "the put records are absent");
  return {};
}

// No two queues may have the same GroupId, so the list's own only tells when a new group has begun.
codec::Id group_for(broker::Broker& broker, ListMember& member, const codec::Id& of_list, const codec::Id* recorded) {
  if (of_list == codec::Id()) return {};
  const bool goes_on = std::exchange(member.list_group, of_list) == of_list;
  if (recorded != nullptr && *recorded != codec::Id()) {
    member.own_group = *recorded;
  } else if (recorded != nullptr || !goes_on) {
    member.own_group = broker.next_id();
  }
  return member.own_group;
}

// The MQMD for one queue. The ids that it is given go back into its record.
codec::Md descriptor_for(broker::Broker& broker, codec::Md md, const wire::Pmo& pmo, ListMember& member,
                         wire::PutRecord* record) {
  using namespace wire::put_record_fields;
  using namespace wire::put_options;
  const auto has = [&](std::int32_t field) { return record != nullptr && (pmo.put_record_fields & field) != 0; };
  if (has(msg_id)) md.msg_id = record->msg_id;
  if (has(correl_id) && (pmo.options & new_correl_id) == 0) md.correl_id = record->correl_id;
  if (has(feedback)) md.feedback = record->feedback;
  if (has(accounting_token)) md.identity.accounting_token = record->accounting_token;
  const bool names_group = has(group_id) && (pmo.options & logical_order) == 0;
  md.grouping.group_id = group_for(broker, member, md.grouping.group_id, names_group ? &record->group_id : nullptr);
  give_ids(broker, pmo.options & new_msg_id, md);
  if (record != nullptr) {
    std::tie(record->msg_id, record->correl_id, record->group_id) =
        std::tie(md.msg_id, md.correl_id, md.grouping.group_id);
  }
  return md;
}

// A put's data, held once for all the queues that are to have the same bytes and the same MQMD but for its ids.
class Bodies {
 public:
  Bodies(Application& application, const wire::Pmo& pmo, codec::ByteView data)
      : application_(application), pmo_(pmo), data_(data) {}

  [[nodiscard]] Status put(broker::Handle& queue, const codec::Md& md) {
    const std::size_t room = segment_room(application_.broker().catalog(), queue.route(), md, data_.size());
    const Key key{md.feedback, md.identity.accounting_token, room};
    // On a transmission queue it stands behind a header, in a copy of its own.
    if (queue.route().remote) PSGATE_CHECK(allow_copy());
    if (!held_.contains(key)) {
      if (!held_.empty()) PSGATE_CHECK(allow_copy());
      PSGATE_TRY(auto entries, split_message(application_.session, md, data_, provenance_of(application_, pmo_), room));
      held_.emplace(key, std::move(entries));
    }
    std::vector<broker::Entry>& entries = held_.at(key);
    PSGATE_CHECK(allow_entries(entries.size()));
    for (broker::Entry& entry : entries) {
      entry.envelope.msg_id = {md.msg_id};
      entry.envelope.correl_id = {md.correl_id};
      if (md.grouping.group_id == codec::Id()) continue;
      broker::Grouping grouping;
      if (entry.grouping) grouping = *entry.grouping;
      grouping.place.id = {md.grouping.group_id};
      entry.grouping = broker::share(grouping);
    }
    return queue.put(entries, (pmo_.options & wire::put_options::syncpoint) != 0);
  }

 private:
  using Key = std::tuple<std::int32_t, codec::ByteArray<32>, std::size_t>;

  Status allow_copy() {
    constexpr std::size_t most_copied = std::size_t{256} << 20;
    copied_ += data_.size();
    if (copied_ <= most_copied) return {};
    return fail(Reason::storage_not_available, "one put to a list may make copies of at most {} bytes", most_copied);
  }

  Status allow_entries(std::size_t count) {
    const std::int32_t most = application_.broker().catalog().queue_manager().max_uncommitted;
    if (count == 1) return {};
    segments_ += count;
    if (std::cmp_less_equal(segments_, most)) return {};
    return fail(Reason::syncpoint_limit_reached, "one put to a list may make at most MAXUMSGS({}) segments", most);
  }

  Application& application_;
  const wire::Pmo& pmo_;
  codec::ByteView data_;
  std::map<Key, std::vector<broker::Entry>> held_;
  std::size_t copied_ = 0, segments_ = 0;
};

Result<OpenObject*> queue_of(Application& application, const ListMember& member, bool was_opened_for_put) {
  if (member.failure == Reason::none) return application.object(member.handle);
  return fail(was_opened_for_put ? member.failure : Reason::open_failed, "a queue of the list did not open: {}",
              name_of(member.failure));
}

}  // namespace
}  // namespace listing

Result<Opened> open_list(Application& application, wire::OpenCall& call) {
  using namespace listing;
  PSGATE_CHECK(check_list(application, call));
  OpenObject list{.options = call.options};
  Outcomes outcomes;
  for (const wire::ObjectRecord& record : call.od.objects) {
    auto queue = open_member(application, call, record);
    outcomes.add(queue.map([](const OpenObject&) { return Reason::none; }), queue ? &*queue : nullptr);
    list.members.push_back(queue ? ListMember{application.keep(std::move(*queue))}
                                 : ListMember{.failure = queue.error().reason});
  }
  PSGATE_TRY(const Reason warning, outcomes.report(call.od.destinations, call.od.responses));
  // Unless it is told this, IBM's client does not wait for the outcome of a put.
  if (call.fopa) call.fopa->defaults.put_response = static_cast<std::int32_t>(broker::PutResponse::sync);
  return Opened{application.keep(std::move(list)), warning};
}

Status check_group_id(const OpenObject& list, const wire::Pmo& pmo, const codec::Grouping& given) {
  using namespace codec::msg_flags;
  const bool needs_one =
      (given.msg_flags & (segmentation_allowed | segment | last_segment | in_group | last_in_group)) != 0;
  const bool each_has_its_own = (pmo.options & wire::put_options::logical_order) != 0 ||
                                ((pmo.put_record_fields & wire::put_record_fields::group_id) != 0 &&
                                 pmo.put_records.size() >= list.members.size());
  if (!needs_one || given.group_id == codec::Id() || each_has_its_own) return {};
  return fail(Reason::group_id_error,
              "the queues of a list cannot share the MQMD's GroupId; give each one in its record");
}

Result<Reason> put_to_list(Application& application, OpenObject& list, wire::Pmo& pmo, codec::Md& md,
                           codec::ByteView data) {
  using namespace listing;
  PSGATE_CHECK(check_put_records(pmo));
  if ((pmo.options & wire::put_options::new_correl_id) != 0) md.correl_id = application.broker().next_id();
  Bodies bodies(application, pmo, data);
  Outcomes outcomes;
  for (std::size_t index = 0; index < list.members.size(); ++index) {
    const auto queue = queue_of(application, list.members[index], list.is_for_one_put);
    const auto put = [&](OpenObject* open) {
      wire::PutRecord* record = index < pmo.put_records.size() ? &pmo.put_records[index] : nullptr;
      return bodies.put(*open->queue, descriptor_for(application.broker(), md, pmo, list.members[index], record));
    };
    outcomes.add(queue.and_then(put).map([&] { return priority_warning(md); }), queue.value_or(nullptr));
  }
  return outcomes.report(pmo.destinations, pmo.responses);
}

Result<Reason> put1_to_list(Application& application, wire::OpenCall& open, wire::PutCall& put, PutData data) {
  if (!put.pmo.responses.empty()) {
    return fail(Reason::response_records_error, "MQPUT1 has its response records in the MQOD, not in the MQPMO");
  }
  PSGATE_TRY(const Opened opened, open_list(application, open));
  OpenObject& list = application.objects.at(opened.handle);
  list.is_for_one_put = true;
  put.pmo.responses.swap(open.od.responses);
  auto outcome = mqput(application, list, put, data);
  put.pmo.responses.swap(open.od.responses);
  application.release(opened.handle);
  return outcome;
}

}  // namespace psgate::gateway
