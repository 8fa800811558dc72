// Listing and searching the messages on a queue.
#include "gateway/http/dead_letters.hpp"
#include "gateway/http/message_filter.hpp"
#include "gateway/http/queued.hpp"
#include "gateway/http/walk.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::http {
namespace {

json::object envelope_of(broker::EntryList::Found found, std::uint64_t place) {
  const broker::Entry& entry = *found.entry;
  return {{"id", id_of(found.position)},
          {"position", place},
          {"msg_id", codec::to_hex(codec::view_of(entry.envelope.msg_id.bytes))},
          {"correl_id", codec::to_hex(codec::view_of(entry.envelope.correl_id.bytes))},
          {"arrived", timestamp_of(entry.arrived)},
          {"size", entry.message->size()},
          {"persistent", entry.envelope.persistent()}};
}

void add_content(json::object& row, const broker::Broker& broker, const broker::Entry& entry) {
  constexpr std::size_t most_topics = 10;
  add_preview(row, inspection_of(as_shown(broker, entry)));
  const codec::Md md = descriptor_of(entry, broker.scheduler().now());
  std::vector<std::string> topics = topics_of(entry, md);
  topics.resize(std::min(topics.size(), most_topics));
  row["topics"] = texts(topics);
  if (const auto letter = DeadLetter::in(entry, md)) row["dead_letter"] = account_of(broker, entry, *letter);
}

json::object page_of(json::array rows, const broker::Queue& queue, const std::optional<Bookmark>& next) {
  return {{"rows", std::move(rows)},
          {"next", next ? json::value(next->to_string()) : json::value()},
          {"searched", next ? next->passed : queue.depth()},
          {"depth", queue.depth()}};
}

}  // namespace

Status browse(const Call& call, const Done& done) {
  constexpr std::uint64_t usual_page = 50, longest_page = 200, longest_brief_page = 1000;
  PSGATE_TRY(const broker::QueueView queue, queue_of(call, broker::rights::browse));
  PSGATE_TRY(const Bookmark start, Bookmark::of(call));
  PSGATE_TRY(const MessageFilter filter, MessageFilter::of(call));
  const bool is_brief = call.request.query.contains("brief");
  PSGATE_TRY(const std::uint64_t limit, call.number("limit", usual_page, is_brief ? longest_brief_page : longest_page));
  PSGATE_TRY(const std::uint64_t first, call.number("position", 1, INT32_MAX));
  broker::Broker& broker = call.broker();
  const auto rows = std::make_shared<json::array>();

  Walk walk{.queue = queue, .reached = start, .with_content = !is_brief || filter.reads_content()};
  walk.wants = [filter, first](const broker::Entry& entry, std::uint64_t place) {
    return place >= first && filter.accepts_envelope(entry);
  };
  walk.visit = [&broker, filter, rows, is_brief, limit](auto found, std::uint64_t place, const Status& loaded) {
    if (filter.reads_content() && !(loaded && filter.accepts_content(broker, *found.entry))) return true;
    json::object row = envelope_of(found, place);
    if (!loaded) row["summary"] = text(loaded.error().detail);
    if (loaded && !is_brief) add_content(row, broker, *found.entry);
    rows->push_back(std::move(row));
    return rows->size() < limit;
  };
  walk.done = [queue, rows, done](const auto& next) { done(page_of(std::move(*rows), *queue, next)); };
  start_walk(broker, std::move(walk));
  return {};
}

// By reason and destination, for a stretch of the queue. Each group has the cause of its first.
Status group_dead_letters(const Call& call, const Done& done) {
  constexpr std::size_t most_groups = 100;
  PSGATE_TRY(const broker::QueueView queue, queue_of(call, broker::rights::browse));
  PSGATE_TRY(const Bookmark start, Bookmark::of(call));
  struct Group {
    json::object account;
    std::size_t count = 0;
  };
  broker::Broker& broker = call.broker();
  const auto groups = std::make_shared<std::map<std::pair<Reason, broker::Address>, Group>>();

  Walk walk{.queue = queue, .reached = start};
  walk.visit = [&broker, groups](auto found, std::uint64_t /*place*/, const Status& loaded) {
    const broker::Entry& entry = *found.entry;
    const auto letter = loaded ? DeadLetter::in(entry, descriptor_of(entry, broker.scheduler().now())) : std::nullopt;
    if (!letter) return true;
    Group& group = (*groups)[{letter->header.cause, letter->destination()}];
    if (group.count++ == 0) group.account = account_of(broker, entry, *letter);
    return groups->size() < most_groups;
  };
  walk.done = [queue, groups, done](const auto& next) {
    json::array rows;
    for (auto& [key, group] : *groups) {
      group.account["count"] = group.count;
      rows.push_back(std::move(group.account));
    }
    done(page_of(std::move(rows), *queue, next));
  };
  start_walk(broker, std::move(walk));
  return {};
}

}  // namespace psgate::gateway::http
