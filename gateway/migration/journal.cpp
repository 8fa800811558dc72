#include "gateway/migration/journal.hpp"

#include "gateway/migration/feed.hpp"

namespace psgate::gateway::migration {
namespace {

constexpr std::string_view promised = "restore ";

}  // namespace

Result<Journal> Journal::open(Live& target) {
  using namespace client::wire::open_options;
  const auto open_queue = [&] {
    return target.connection().open_queue({.object_name = queue_name}, input_exclusive | output);
  };
  auto queue = open_queue();
  if (!queue && queue.error().reason == Reason::unknown_object_name) {
    PSGATE_CHECK(target.run(fmt::format(
        "DEFINE QLOCAL({}) DESCR('What psgate migrate has copied here') MAXDEPTH(999999999) PUT(ENABLED) GET(ENABLED)",
        queue_name)));
    queue = open_queue();
  }
  // The target may not yet have noticed that the last run was killed.
  for (int tries = 30; tries > 0 && !queue && queue.error().reason == Reason::object_in_use; --tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    queue = open_queue();
  }
  if (!queue && queue.error().reason == Reason::object_in_use) {
    return fail(Reason::object_in_use, "another migration to this target has {} open", queue_name);
  }
  Journal journal(target);
  PSGATE_TRY(journal.queue_, std::move(queue));
  return journal.load().map([&] { return std::move(journal); });
}

Result<Journal> Journal::peek(Live& target) {
  Journal journal(target);
  const Status loaded = journal.load();
  if (!loaded && loaded.error().reason != Reason::unknown_object_name) return failure_of(loaded);
  return journal;
}

Status Journal::load() {
  return target_->read_queue(queue_name, [this](const Message& record) {
    const std::size_t end = record.data.find('\n');
    if (end != std::string::npos) records_[record.data.substr(0, end)] = record.data.substr(end + 1);
    return true;
  });
}

std::optional<std::string> Journal::find(const std::string& key) const {
  const auto found = records_.find(key);
  return found != records_.end() ? std::optional(found->second) : std::nullopt;
}

Status Journal::commit(const std::string& key, const std::optional<std::string>& value) {
  namespace wire = client::wire;
  client::Connection& connection = target_->connection();
  const codec::Md md{.next = {std::string(codec::formats::string)}, .persistence = 1, .correl_id = fingerprint_of(key)};
  if (records_.contains(key)) {
    PSGATE_CHECK(connection.get(queue_, {.options = wire::get_options::syncpoint}, md,
                                connection.channel().max_message_length()));
  }
  if (value) PSGATE_CHECK(connection.put(queue_, md, key + '\n' + *value, wire::put_options::syncpoint));
  PSGATE_CHECK(connection.commit());
  value ? void(records_[key] = *value) : void(records_.erase(key));
  return {};
}

Status Journal::lift(const std::string& object, std::string_view meanwhile, std::string_view afterwards) {
  PSGATE_CHECK(promise(object, afterwards));
  return target_->run(fmt::format("ALTER {} {}", object, meanwhile));
}

Status Journal::promise(const std::string& object, std::string_view afterwards) {
  const std::string key = fmt::format("{}{} {}", promised, object, afterwards.substr(0, afterwards.find('(')));
  return records_.contains(key) ? Status() : commit(key, fmt::format("ALTER {} {}", object, afterwards));
}

Status Journal::restore(std::string_view objects, Report& report) {
  const std::string start = fmt::format("{}{}", promised, objects);
  for (auto next = records_.lower_bound(start); next != records_.end() && next->first.starts_with(start);) {
    const auto [key, command] = *next++;
    const Status restored = target_->run(command);
    const bool is_gone = !restored && (restored.error().reason == Reason::no_subscription ||
                                       restored.error().reason == Reason::unknown_object_name);
    PSGATE_CHECK(restored || is_gone ? commit(key, std::nullopt) : report.bear("the target", restored));
  }
  return {};
}

}  // namespace psgate::gateway::migration
