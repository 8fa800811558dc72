// Definitions and authority records. A new gateway takes them all; any other target only those that it lacks.
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "broker/objects/system_objects.hpp"
#include "gateway/admin/finding.hpp"
#include "gateway/admin/words.hpp"
#include "gateway/migration/comparison.hpp"
#include "gateway/migration/passage.hpp"

namespace psgate::gateway::migration {
namespace {

// In the journal until the definitions of that sort have all been made.
constexpr const char *objects_are_new = "replace objects", *channels_are_new = "replace channels";

bool is_entrance(const Definition& object) { return object.type() == "CHANNEL" || object.type() == "CHLAUTH"; }

bool is_new_gateway(const Inventory& target) {
  std::set<std::string> own;
  for (const broker::Definition& object : broker::system_objects()) own.insert(name_of(object));
  return std::ranges::all_of(target.objects, [&](const Definition& object) {
    return object.verb() != "DEFINE" || object.type() == "CHANNEL" || own.contains(object.name()) ||
           object.name() == broker::names::outbox;
  });
}

// Only opening a model makes a queue that its applications can delete again.
Result<std::string> make_dynamic_queue(Live& target, const Definition& queue) {
  constexpr const char* model = "PSGATE.MIGRATE.MODEL";
  PSGATE_TRY(std::string printed,
             target.attempt(fmt::format("DEFINE QMODEL({}){} REPLACE", model, queue.clauses_but({"REPLACE"}))));
  const Status made =
      target.connection()
          .open_queue({.object_name = model, .dynamic_q_name = queue.name()}, client::wire::open_options::inquire)
          .and_then([&](const client::Queue& opened) { return target.connection().close(opened); });
  PSGATE_CHECK(target.run(fmt::format("DELETE QMODEL({})", model)));
  return made.map([&] { return std::move(printed); });
}

bool is_dynamic(const Definition& object) { return object.type() == "QLOCAL" && object.value("DEFTYPE") == "PERMDYN"; }

// A queue manager's own queue may have been replaced by an alias or a remote queue, as event queues often are.
Status make_way_for(Passage& passage, const Definition& object) {
  const std::string name = object.name();
  if (!admin::is_among(object.type(), "QALIAS QREMOTE") || !name.starts_with("SYSTEM.") ||
      !passage.theirs.queues.contains(name))
    return {};
  return passage.target.run(
      fmt::format("DELETE QLOCAL({}){}", admin::quote(name), name.ends_with(".EVENT") ? " PURGE" : ""));
}

// Such as MAXDEPTH DESCR. Only what both have counts, since the two may be of different makes.
std::string differences(const Definition& original, const Definition& other) {
  std::vector<std::string_view> keywords = original.keywords();
  std::erase_if(keywords,
                [&](auto keyword) { return !other.has(keyword) || other.values(keyword) == original.values(keyword); });
  return fmt::to_string(fmt::join(keywords, " "));
}

// The source still has every message that was copied, so none may be sent on before the cut-over.
Status hold_back(Passage& passage, const Definition& object) {
  const std::string type = object.value("CHLTYPE");
  if (object.type() != "CHANNEL" || (type != "SDR" && type != "SVR") || object.name().starts_with("SYSTEM.")) return {};
  Status stopped = passage.target.run("STOP " + object.object());
  if (!stopped && stopped.error().reason != Reason::channel_not_active) return stopped;
  passage.report.note(object.object(), "it is stopped; at the cut-over, run RESET CHANNEL and START CHANNEL");
  return {};
}

Status define(Passage& passage, const Definition& object, bool may_replace) {
  if (may_replace) PSGATE_CHECK(make_way_for(passage, object));
  const std::string command = object.verb() != "DEFINE"
                                  ? object.text()
                                  : object.without({"REPLACE", "NOREPLACE"}) + (may_replace ? " REPLACE" : "");
  PSGATE_TRY(const std::string printed, is_dynamic(object)
                                            ? make_dynamic_queue(passage.target, object)
                                            : passage.target.attempt(command, passage.options.ignore_security));
  PSGATE_CHECK(hold_back(passage, object));
  // psgate accepts what it cannot serve, and says so.
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(admin::will_break_id)) continue;
    if (!passage.options.allow_breaks) return refuse("{} Pass --allow-breaks to accept that", line);
    passage.report.note(object.object(), line);
  }
  return {};
}

bool is_system_object(const Definition& object) {
  return object.verb() == "DEFINE" && object.name().starts_with("SYSTEM.") && !object.name().starts_with("SYSTEM.JMS.");
}

Status copy_sort(Passage& passage, bool entrances, bool overwrites) {
  const Index present = index_of(passage.theirs.objects);
  std::set<std::string> made;
  std::size_t copied = 0, kept = 0, seen = 0;
  bool is_whole = true;
  for (const Definition& object : passage.ours.objects) {
    passage.report.progress("copying definitions", ++seen, passage.ours.objects.size());
    if (is_entrance(object) != entrances) continue;
    const std::string key = object.key();
    const bool exists = present.contains(key) && !made.contains(key);
    // Each make of queue manager has its own.
    const bool is_systems = is_system_object(object);
    if (overwrites ? exists && is_dynamic(object) : exists || is_systems) {
      kept += exists ? 1 : 0;
      if (const std::string other = exists && !is_systems ? differences(object, *present.at(key)) : ""; !other.empty())
        passage.report.note(object.object(), "the target is not new, so it keeps its own " + other);
      continue;
    }
    const Status defined =
        passage.options.dry_run ? Status() : define(passage, object, overwrites || made.contains(key));
    PSGATE_CHECK(passage.report.bear(object.type() == "AUTHREC" ? object.text() : object.object(), defined));
    copied += defined ? 1 : 0;
    is_whole = is_whole && defined;
    if (defined && !exists) made.insert(key);
  }
  passage.tell(entrances ? "channels and their rules" : "definitions and authority records", copied, kept);
  if (!overwrites || !is_whole || passage.options.dry_run) return {};
  return passage.journal.commit(entrances ? channels_are_new : objects_are_new, std::nullopt);
}

bool overwrites(const Passage& passage, const char* record) {
  return passage.journal.find(record) || (passage.options.dry_run && is_new_gateway(passage.theirs));
}

}  // namespace

Status copy_objects(Passage& passage) {
  if (passage.options.no_definitions) return {};
  if (!passage.options.dry_run && is_new_gateway(passage.theirs)) {
    for (const char* record : {channels_are_new, objects_are_new}) PSGATE_CHECK(passage.journal.commit(record, ""));
  }
  PSGATE_CHECK(copy_sort(passage, false, overwrites(passage, objects_are_new)));
  return passage.look_at_target();
}

Status stop_senders(Passage& passage) {
  bool has_stopped_any = false;
  for (const Definition& object : passage.theirs.objects) {
    const auto queue = passage.ours.queues.find(object.value("XMITQ"));
    if (object.type() != "CHANNEL" || queue == passage.ours.queues.end() || queue->second.depth == 0) continue;
    if (!passage.options.dry_run) PSGATE_CHECK(hold_back(passage, object));
    has_stopped_any = true;
  }
  // MQ has now closed their queues to gets.
  return has_stopped_any ? passage.look_at_target() : Status();
}

Status copy_channels(Passage& passage) {
  if (passage.options.no_definitions) return {};
  for (const std::string& channel : passage.ours.stopped_channels) {
    passage.report.note(fmt::format("CHANNEL({})", admin::quote(channel)),
                        "it is stopped at the source; if it is to stay so, run STOP CHANNEL at the target");
  }
  return copy_sort(passage, true, overwrites(passage, channels_are_new));
}

Status check_objects(Passage& passage) {
  if (passage.options.no_definitions) return {};
  PSGATE_CHECK(passage.look_at_target());
  const Index present = index_of(passage.theirs.objects);
  for (const Definition& object : passage.ours.objects) {
    const bool is_kept = admin::is_among(object.type(), "QLOCAL QMODEL QALIAS QREMOTE TOPIC NAMELIST PROCESS") ||
                         object.value("CHLTYPE") == "SVRCONN";
    if (is_kept && !is_system_object(object) && !present.contains(object.key()))
      passage.report.fault(object.object(), "the target does not have it");
  }
  return {};
}

}  // namespace psgate::gateway::migration
