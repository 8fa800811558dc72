// Retained publications, subscriptions and registrations, in such a way that no subscriber is sent a retained one
// again.
#include <fmt/ranges.h>

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "gateway/migration/comparison.hpp"
#include "gateway/migration/passage.hpp"
#include "gateway/migration/registrations.hpp"
#include "gateway/migration/retained.hpp"

namespace psgate::gateway::migration {
namespace {

// As ALTER and DELETE name it. Empty for a registration at a V6 broker.
std::string handle_of(const Definition& one) {
  if (one.verb() != "REGISTER") return one.object();
  return one.has("SUBID") ? fmt::format("SUB SUBID({})", one.value("SUBID")) : "";
}

Status open_gates(Passage& passage) {
  constexpr struct {
    std::string_view type, keyword, open;
  } gates[] = {{"QMGR", "PSMODE", "ENABLED"},
               {"TOPIC", "PUB", "ENABLED"},
               {"TOPIC", "SUB", "ENABLED"},
               {"TOPIC", "DURSUB", "YES"}};
  bool has_lifted = false;
  for (const Definition& object : passage.theirs.objects) {
    for (const auto& [type, keyword, open] : gates) {
      if (object.type() != type) continue;
      if (const std::string now = object.value(keyword); now.empty() || now == open || now == "ASPARENT") continue;
      PSGATE_CHECK(passage.journal.lift(object.object(), fmt::format("{}({})", keyword, open), object.clause(keyword)));
      has_lifted = true;
    }
  }
  return has_lifted ? passage.look_at_target() : Status();
}

// A V6 broker has no list of streams, and its retained publications need one.
Status list_streams(Passage& passage, const RetainedIndex& retained) {
  std::set<std::string> streams = passage.theirs.streams;
  for (const auto& [place, summary] : retained) {
    if (!place.stream.empty()) streams.insert(place.stream);
  }
  if (streams.size() == passage.theirs.streams.size()) return {};
  std::vector<std::string> names(streams.size());
  std::ranges::transform(streams, names.begin(), admin::quote);
  return passage.report.bear("the streams",
                             passage.target.run(fmt::format("ALTER NAMELIST({}) NAMES({})", broker::names::stream_list,
                                                            fmt::join(names, ","))));
}

bool can_be_altered(const Definition& original, const std::vector<std::string_view>& keywords) {
  return std::ranges::all_of(keywords, [&](std::string_view keyword) {
    if (original.verb() == "REGISTER") return keyword == "USERID" || keyword == "PSPROP";
    return find_attribute(broker::Kind::subscription, keyword)->access == broker::Access::alterable;
  });
}

Status remove(Passage& passage, const Definition& doomed) {
  if (const auto backlog = passage.theirs.queues.find(doomed.value("DEST"));
      is_managed(doomed) && backlog != passage.theirs.queues.end() && backlog->second.depth > 0) {
    PSGATE_CHECK(save_queue(passage.target, backlog->first, unused(passage.attic().file_of(backlog->first))));
  }
  const std::string handle = handle_of(doomed);
  return handle.empty() ? deregister_at(passage.target.broker(), doomed) : passage.target.run("DELETE " + handle);
}

// Those that the source no longer has, or has in a form that ALTER cannot give them.
Status remove_outdated(Passage& passage, const Definitions& originals, Definitions& copies, const char* file) {
  const Index wanted = index_of(originals);
  const auto outdated = std::ranges::stable_partition(copies, [&](const Definition& copy) {
    const auto original = wanted.find(copy.key());
    return is_publisher(copy) ||
           (original != wanted.end() && can_be_altered(copy, differing_keywords(*original->second, copy)));
  });
  if (outdated.empty()) return {};
  if (!passage.options.dry_run) {
    SavedFile saved(unused(passage.options.replace / file));
    for (const Definition& doomed : outdated) saved.write(doomed);
    saved.finish();
  }
  for (const Definition& doomed : outdated) {
    const Status removed = passage.options.dry_run ? Status() : remove(passage, doomed);
    PSGATE_CHECK(passage.report.bear(subject_of(doomed), removed));
    if (removed)
      passage.report.result(subject_of(doomed), passage.options.dry_run ? "to be removed" : "saved and removed");
  }
  copies.erase(outdated.begin(), outdated.end());
  return {};
}

Status clear_retained(Passage& passage, const RetainedPlace& place) {
  // CLEAR takes a last asterisk for a wildcard.
  if (place.stream.empty() && !place.topic.ends_with('*')) {
    return passage.target.run(
        fmt::format("CLEAR TOPICSTR({}) CLRTYPE(RETAINED) SCOPE(LOCAL)", admin::quote(place.topic)));
  }
  return passage.target.broker().run(
      {.dialect = codec::Dialect::rfh1,
       .command = {.verb = codec::Verb::delete_pub,
                   .topics = {codec::escape_topic(place.topic)},
                   .wildcards = codec::Wildcards::characters,
                   .del_options = codec::del_options::local,
                   .stream = place.stream.empty() ? std::string(broker::names::default_stream) : place.stream}});
}

// Those that are there already have had these publications, or their queues are about to be given them.
Status hush_subscribers(Passage& passage) {
  for (const Definitions* sort : {&passage.theirs.subscriptions, &passage.theirs.registrations}) {
    for (const Definition& one : *sort) {
      if (one.value("REQONLY") == "NO")
        PSGATE_CHECK(passage.journal.lift(handle_of(one), "REQONLY(YES)", "REQONLY(NO)"));
    }
  }
  return {};
}

Status publish(Passage& passage, const std::set<RetainedPlace>& wanted) {
  PSGATE_CHECK(hush_subscribers(passage));
  Status outcome;
  Report told_before;
  std::size_t done = 0;
  PSGATE_CHECK(passage.source.read_retained(passage.ours, told_before, [&](const Message& retained) {
    const auto place = place_of(retained);
    if (!place || !wanted.contains(*place)) return true;
    outcome = passage.report.bear(place->subject(),
                                  publish_retained(passage.target.connection(), passage.target.broker(), retained));
    passage.report.progress("copying retained publications", ++done, wanted.size());
    return outcome.has_value();
  }));
  return outcome.and_then([&] { return passage.journal.restore("SUB", passage.report); });
}

Status copy_retained(Passage& passage, const RetainedIndex& originals, bool may_remove) {
  Report told_later;
  PSGATE_TRY(const RetainedIndex copies, index_retained(passage.target, passage.theirs, told_later));
  std::set<RetainedPlace> wanted, outdated;
  std::size_t present = 0;
  for (const auto& [place, original] : originals) {
    const auto copy = copies.find(place);
    if (copy != copies.end() && copy->second.fingerprint == original.fingerprint) {
      ++present;
    } else if (copy != copies.end() && !passage.replaces()) {
      passage.report.fault(place.subject(),
                           "not copied: the target has another; --replace DIR saves that and replaces it");
    } else {
      wanted.insert(place);
    }
  }
  for (const auto& [place, copy] : copies) {
    if (wanted.contains(place) || (may_remove && !originals.contains(place))) outdated.insert(place);
  }
  if (!outdated.empty()) {
    passage.report.result("retained publications", fmt::format("{} at the target {}saved and removed", outdated.size(),
                                                               passage.options.dry_run ? "to be " : ""));
  }
  if (!passage.options.dry_run) {
    if (!outdated.empty()) {
      PSGATE_CHECK(save_retained(passage.target, passage.theirs, told_later,
                                 unused(passage.options.replace / Folder::retained)));
    }
    for (const RetainedPlace& place : outdated)
      PSGATE_CHECK(passage.report.bear(place.subject(), clear_retained(passage, place)));
    PSGATE_CHECK(list_streams(passage, originals));
    if (!wanted.empty()) PSGATE_CHECK(publish(passage, wanted));
  }
  passage.tell("retained publications", wanted.size(), present);
  return {};
}

// A new subscription is sent the retained publications, unless it takes them only on request.
Status define_subscription(Passage& passage, const Definition& original) {
  if (original.value("REQONLY") != "YES") PSGATE_CHECK(passage.journal.promise(original.object(), "REQONLY(NO)"));
  const std::string command =
      is_managed(original) ? original.without({"REQONLY", "DEST", "DESTQMGR"}) : original.without({"REQONLY"});
  return passage.target.attempt(command + " REQONLY(YES)").map([](const std::string&) {});
}

Status make_missing(Passage& passage, std::string_view noun, const Definitions& originals, const Definitions& copies) {
  const Index present = index_of(copies);
  std::size_t copied = 0, kept = 0;
  for (const Definition& original : originals) {
    passage.report.progress(fmt::format("copying {}", noun), copied + kept, originals.size());
    const auto copy = present.find(original.key());
    // A run that was killed may have sent only the first of a registration's commands.
    const bool is_new =
        copy == present.end() || (original.verb() == "REGISTER" && copy->second->values("MEMBERS").empty() &&
                                  !can_be_altered(original, differing_keywords(original, *copy->second)));
    const Status made = !is_new || passage.options.dry_run ? Status()
                        : original.verb() == "REGISTER"
                            ? register_at(passage.target.broker(), original, passage.options)
                            : define_subscription(passage, original);
    PSGATE_CHECK(passage.report.bear(subject_of(original), made));
    if (made) ++(is_new ? copied : kept);
  }
  passage.tell(noun, copied, kept);
  return {};
}

// psgate gives a registration to whoever sent the command, so its owner is set afterwards.
Status align(Passage& passage, const Definitions& originals, const Definitions& copies) {
  const Index present = index_of(copies);
  std::size_t left_out = 0;
  for (const Definition& original : originals) {
    const auto copy = present.find(original.key());
    const auto keywords =
        copy != present.end() ? differing_keywords(original, *copy->second) : std::vector<std::string_view>();
    if (keywords.empty() || !can_be_altered(original, keywords)) continue;
    if (is_publisher(original)) {  // Under another user it would be in its owner's way.
      left_out += deregister_at(passage.target.broker(), *copy->second) ? 1 : 0;
      continue;
    }
    std::string command = "ALTER " + handle_of(*copy->second);
    for (const std::string_view keyword : keywords) {
      command += keyword == "USERID" ? fmt::format(" SUBUSER({})", admin::quote(original.value(keyword)))
                                     : fmt::format(" {}", original.clause(keyword));
    }
    PSGATE_CHECK(passage.report.bear(subject_of(original), passage.target.run(command)));
  }
  if (left_out > 0) {
    passage.report.note(
        "registered publishers",
        fmt::format("{} of other users cannot be kept; the next Publish or RegPub of each registers it again",
                    left_out));
  }
  return {};
}

}  // namespace

Status copy_subscriptions(Passage& passage) {
  const Inventory& ours = passage.ours;
  Inventory& theirs = passage.theirs;
  PSGATE_TRY(const RetainedIndex retained, index_retained(passage.source, ours, passage.report));
  const bool has_any = !retained.empty() || !ours.subscriptions.empty() || !ours.registrations.empty();
  if (has_any && !passage.options.dry_run) PSGATE_CHECK(open_gates(passage));
  // After a fault, what the source seems to lack may only have been unreadable.
  const bool may_remove = passage.replaces() && passage.report.faults() == 0;
  if (may_remove) {
    PSGATE_CHECK(remove_outdated(passage, ours.subscriptions, theirs.subscriptions, Folder::script));
    PSGATE_CHECK(remove_outdated(passage, ours.registrations, theirs.registrations, Folder::registrations));
  }
  PSGATE_CHECK(copy_retained(passage, retained, may_remove));
  PSGATE_CHECK(make_missing(passage, "subscriptions", ours.subscriptions, theirs.subscriptions));
  PSGATE_CHECK(make_missing(passage, "registrations", ours.registrations, theirs.registrations));
  if (passage.options.dry_run) return {};
  PSGATE_CHECK(passage.journal.restore("SUB", passage.report));
  PSGATE_CHECK(passage.look_at_target());
  PSGATE_CHECK(align(passage, ours.subscriptions, theirs.subscriptions));
  return align(passage, ours.registrations, theirs.registrations);
}

}  // namespace psgate::gateway::migration
