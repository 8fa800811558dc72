#include "gateway/migration/comparison.hpp"

#include <fmt/ranges.h>

#include <boost/endian/conversion.hpp>

#include "gateway/migration/registrations.hpp"
#include "gateway/migration/retained.hpp"
#include "gateway/migration/selection.hpp"

namespace psgate::gateway::migration {
namespace {

// In tenths of a second. A copy expires a little after its original, and the two are not read at the same instant.
constexpr std::int32_t expiry_grace = 100;

std::string id_of(const Item* item) {
  return item != nullptr ? "MsgId " + codec::to_hex(codec::view_of(item->message.md.msg_id)) : "no message";
}

Result<Tally> with_rest_of(Feed& feed, Tally tally) {
  while (feed.peek() != nullptr) tally.add(feed.take());
  return feed.status().map([&] { return tally; });
}

void compare_definitions(std::string_view noun, const Definitions& originals, const Definitions& copies,
                         const Options& options, Report& report) {
  const std::size_t faults_before = report.faults();
  Index unmatched = index_of(copies);
  std::size_t count = 0;
  for (const auto& [key, original] : index_of(originals)) {
    const auto copy = unmatched.extract(key);
    if (is_publisher(*original)) continue;  // Its next Publish registers it again.
    ++count;
    if (copy.empty()) {
      report.fault(subject_of(*original), "the target lacks it");
    } else if (const auto keywords = differing_keywords(*original, *copy.mapped()); !keywords.empty()) {
      report.fault(subject_of(*original), fmt::format("the target's differs in {}", fmt::join(keywords, ", ")));
    }
  }
  for (const auto& [key, extra] : unmatched) {
    if (is_publisher(*extra)) continue;
    options.replace.empty() ? report.note(subject_of(*extra), "only the target has it")
                            : report.fault(subject_of(*extra), "only the target has it");
  }
  if (report.faults() == faults_before && count > 0) report.result(noun, fmt::format("{} at both ends", count));
}

Status compare_retained(Source& source, const Inventory& ours, Source& target, const Inventory& theirs,
                        const Options& options, Report& report) {
  Report told_before;
  PSGATE_TRY(const RetainedIndex originals, index_retained(source, ours, told_before));
  PSGATE_TRY(RetainedIndex copies, index_retained(target, theirs, report));
  const std::size_t faults_before = report.faults();
  for (const auto& [place, original] : originals) {
    const auto copy = copies.extract(place);
    if (copy.empty() && (original.expiry == codec::unlimited || original.expiry > expiry_grace)) {
      report.fault(place.subject(), "the target lacks it");
    } else if (!copy.empty() && copy.mapped().fingerprint != original.fingerprint) {
      report.fault(place.subject(), "the target has another");
    }
  }
  for (const auto& [place, extra] : copies) {
    options.replace.empty() || (extra.expiry != codec::unlimited && extra.expiry <= expiry_grace)
        ? report.note(place.subject(), "only the target has it")
        : report.fault(place.subject(), "only the target has it");
  }
  if (report.faults() == faults_before && !originals.empty()) {
    report.result("retained publications", fmt::format("{} at both ends", originals.size()));
  }
  return {};
}

Status compare_queue(SideBySide both, const std::string& subject, std::size_t depth, const Report& report) {
  const std::string activity = "comparing " + subject;
  PSGATE_CHECK(both.reach_end_of_copy([&](std::size_t done) { report.progress(activity, done, depth); }));
  PSGATE_TRY(const std::string difference, both.difference());
  if (!difference.empty()) return refuse("{}", difference);
  report.result(subject, fmt::format("{} message(s) at both ends, with checksum {:016x}{}", both.agreed.count,
                                     both.agreed.checksum,
                                     both.expiring > 0 ? fmt::format("; {} more expired", both.expiring) : ""));
  return {};
}

}  // namespace

void Tally::add(const Item& item) {
  constexpr std::uint64_t odd_multiplier = 0x9E37'79B9'7F4A'7C15;
  ++count;
  checksum = checksum * odd_multiplier + boost::endian::load_big_u64(item.fingerprint.data());
  if (const std::int32_t expiry = item.message.md.expiry; expiry != codec::unlimited) {
    first_expiry = std::min<std::int64_t>(first_expiry, std::time(nullptr) + (expiry - expiry_grace) / 10);
  } else {
    ++lasting;
  }
}

SideBySide::SideBySide(Source& source, const std::string& queue, Source* target, const std::string& target_queue)
    : original(&source, queue),
      source_grace_(source.knows_expiry(queue) ? expiry_grace : INT32_MAX),
      copy_(target, target_queue) {}

Result<bool> SideBySide::reach_end_of_copy(const std::function<void(std::size_t)>& progress) {
  for (const Item* theirs = copy_.peek(); theirs != nullptr; theirs = copy_.peek()) {
    const Item* ours = original.peek();
    if (ours == nullptr) PSGATE_CHECK(original.status());
    if (ours != nullptr && ours->fingerprint == theirs->fingerprint) {
      std::ignore = original.take();
      agreed.add(copy_.take());
      progress(agreed.count);
    } else if (!pass_expiring(ours, theirs)) {
      return false;
    }
  }
  return copy_.status().map([] { return true; });
}

bool SideBySide::pass_expiring(const Item* ours, const Item* theirs) {
  const auto life_of = [](const Item* item, std::int32_t grace) {
    const std::int32_t expiry = item != nullptr ? item->message.md.expiry : codec::unlimited;
    return expiry == codec::unlimited || expiry > grace ? INT64_MAX : std::int64_t{expiry};
  };
  const std::int64_t our_life = life_of(ours, source_grace_), their_life = life_of(theirs, expiry_grace);
  if (std::min(our_life, their_life) == INT64_MAX) return false;
  // Of a dump of unknown age, the copy is always the first to go.
  const bool ours_goes = source_grace_ == expiry_grace ? our_life < their_life : our_life != INT64_MAX;
  std::ignore = (ours_goes ? original : copy_).take();
  ++expiring;
  return true;
}

Result<std::string> SideBySide::difference() {
  while (copy_.peek() == nullptr && pass_expiring(original.peek(), nullptr)) {
  }
  const std::string our_id = id_of(original.peek()), their_id = id_of(copy_.peek());
  PSGATE_TRY(const Tally ours, with_rest_of(original, agreed));
  PSGATE_TRY(const Tally theirs, with_rest_of(copy_, agreed));
  if (ours.count == agreed.count && theirs.count == agreed.count) return "";
  return fmt::format(
      "the source has {} message(s), with checksum {:016x}, and the target {}, with {:016x}; at number {} {}",
      ours.count, ours.checksum, theirs.count, theirs.checksum, agreed.count + 1,
      our_id == their_id ? fmt::format("both have {}, but its MQMD or data differs", our_id)
                         : fmt::format("the source has {} and the target {}", our_id, their_id));
}

Counterparts::Counterparts(const Inventory& source, const Inventory& target) {
  for (const Definition& one : source.subscriptions) {
    if (is_managed(one)) owners_.emplace(one.value("DEST"), one.object());
  }
  for (const Definition& one : target.subscriptions) {
    if (is_managed(one)) target_queues_.emplace(one.object(), one.value("DEST"));
  }
}

std::string Counterparts::queue_for(const std::string& queue) const {
  const auto owner = owners_.find(queue);
  if (owner == owners_.end()) return queue;
  const auto found = target_queues_.find(owner->second);
  return found != target_queues_.end() ? found->second : "";
}

std::string Counterparts::subject_of(const std::string& queue) const {
  const auto owner = owners_.find(queue);
  return owner == owners_.end() ? queue : "the queue of " + owner->second;
}

Status see_from(const std::string& q_mgr, Inventory& source) {
  for (Definitions* sort : {&source.subscriptions, &source.registrations}) {
    for (Definition& one : *sort) {
      const std::string_view keyword = one.verb() == "REGISTER" ? "QMNAME" : "DESTQMGR";
      if (q_mgr.empty() || one.value(keyword) != q_mgr) continue;
      PSGATE_TRY(one, Definition::parse(fmt::format("{} {}(' ')", one.without({keyword}), keyword)));
    }
  }
  return {};
}

Index index_of(const Definitions& definitions) {
  Index index;
  for (const Definition& definition : definitions) index[definition.key()] = &definition;
  return index;
}

std::vector<std::string_view> differing_keywords(const Definition& original, const Definition& copy) {
  std::vector<std::string_view> differing;
  const auto check = [&](std::initializer_list<std::string_view> keywords, bool only_if_given) {
    for (const std::string_view keyword : keywords) {
      if (only_if_given && (!original.has(keyword) || !copy.has(keyword))) continue;
      if (original.values(keyword) != copy.values(keyword)) differing.push_back(keyword);
    }
  };
  if (original.verb() == "REGISTER") {
    check({"USERID", "PSPROP", "OPTIONS"}, true);
    // Only the metatopics show these, and OPTIONS with them.
    if (original.has("OPTIONS") && copy.has("OPTIONS")) check({"SUBNAME", "USERDATA", "MEMBERS"}, false);
    return differing;
  }
  check({"WSCHEMA", "SELECTOR", "SUBLEVEL", "SUBSCOPE", "DESTCLAS", "DESTCORL", "PSPROP", "PUBPRTY", "PUBACCT",
         "PUBAPPID", "REQONLY", "SUBUSER", "USERDATA", "VARUSER"},
        true);
  if (original.value("TOPICOBJ").empty()) check({"TOPICSTR"}, true);
  if (!is_managed(original)) check({"DEST", "DESTQMGR"}, true);
  return differing;
}

Status compare(Source& source, Source& target, const Options& options, Report& report) {
  Report told_before;
  PSGATE_TRY(Inventory ours, source.take_inventory(told_before));
  PSGATE_TRY(const Inventory theirs, target.take_inventory(told_before));
  PSGATE_CHECK(see_from(theirs.q_mgr, ours));
  const Queues queues = queues_to_copy(ours, options, told_before);
  if (report.faults() == 0 && told_before.faults() > 0) {
    report.fault("the comparison", "an end can no longer be read whole, so it has changed; run the command again");
  }
  compare_definitions("subscriptions", ours.subscriptions, theirs.subscriptions, options, report);
  compare_definitions("registered subscribers", ours.registrations, theirs.registrations, options, report);
  PSGATE_CHECK(compare_retained(source, ours, target, theirs, options, report));

  const Counterparts counterparts(ours, theirs);
  for (const auto& [name, queue] : queues) {
    const std::string target_queue = counterparts.queue_for(name), subject = counterparts.subject_of(name);
    const auto copy = theirs.queues.find(target_queue);
    const bool has_copy = copy != theirs.queues.end() && copy->second.depth > 0;
    if (queue.depth == 0 && !has_copy) continue;
    PSGATE_CHECK(report.bear(subject, compare_queue({source, name, has_copy ? &target : nullptr, target_queue}, subject,
                                                    queue.depth, report)));
  }
  return {};
}

}  // namespace psgate::gateway::migration
