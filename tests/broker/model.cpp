#include "tests/broker/model.hpp"

#include "tests/broker/naive_match.hpp"
#include "tests/support/reasons.hpp"

namespace psgate::broker {

Reason Model::put(std::size_t session, const std::string& queue, const Letter& letter) {
  if (depth(queue) >= max_depth) return Reason::q_full;
  live_.queued.push_back({queue, letter, Stage::uncommitted, {session, letter.syncpoint}});
  finish({session, false});
  return Reason::none;
}

Reason Model::publish(std::size_t session, const std::string& topic, const Letter& letter) {
  const std::size_t before = live_.queued.size();
  const Unit unit(session, letter.syncpoint);
  for (const Interest& interest : live_.interests) {
    if (offer(unit, interest, topic, letter)) continue;
    live_.queued.resize(before);
    return Reason::publication_failure;
  }
  if (letter.retain) live_.retained.push_back({topic, letter, Stage::uncommitted, unit});
  finish({session, false});
  return Reason::none;
}

Reason Model::subscribe(const Interest& interest) {
  const std::size_t before = live_.queued.size();
  const Unit unit(interest.session, false);
  for (const Item& kept : live_.retained) {
    if (kept.stage == Stage::uncommitted || offer(unit, interest, kept.place, kept.letter)) continue;
    live_.queued.resize(before);
    return Reason::publication_failure;
  }
  live_.interests.push_back(interest);
  finish(unit, interest.durable);
  return Reason::none;
}

std::string Model::get(std::size_t session, const std::string& queue, std::optional<CorrelId> wanted, bool syncpoint) {
  for (const std::size_t index : visible_on(queue)) {
    Item& item = live_.queued[index];
    if (wanted && item.letter.correl_id != *wanted) continue;
    item.stage = Stage::taken;
    item.unit = {session, syncpoint};
    std::string body = item.letter.body;
    finish({session, false});
    return body;
  }
  return as_text(Reason::no_msg_available);
}

void Model::unsubscribe(std::uint64_t number) {
  std::erase_if(live_.interests, [&](const Interest& interest) { return interest.number == number; });
}

void Model::commit(std::size_t session) { finish({session, true}); }

void Model::back_out(std::size_t session) {
  const auto is_undone = [&](const Item& item) {
    return item.stage == Stage::uncommitted && item.unit.first == session;
  };
  std::erase_if(live_.queued, is_undone);
  std::erase_if(live_.retained, is_undone);
  for (Item& item : live_.queued) {
    if (item.stage != Stage::taken || item.unit.first != session) continue;
    item.stage = Stage::visible;
    ++item.backouts;
  }
}

void Model::disconnect(std::size_t session) {
  back_out(session);
  std::erase_if(live_.interests, [&](const Interest& one) { return !one.durable && one.session == session; });
  unsettled_.erase(session);
}

void Model::sync() {
  unsettled_.clear();
  for (Item& item : live_.queued) {
    if (item.stage == Stage::unsynced) item.stage = Stage::visible;
  }
  stored_ = live_;
  const auto is_fleeting = [](const Item& item) { return !item.letter.persistent || item.stage == Stage::uncommitted; };
  std::erase_if(stored_.queued, is_fleeting);
  std::erase_if(stored_.retained, is_fleeting);
  std::erase_if(stored_.interests, [](const Interest& interest) { return !interest.durable; });
  for (Item& item : stored_.queued) item.stage = Stage::visible;
}

void Model::crash() {
  live_ = stored_;
  unsettled_.clear();
}

void Model::expire(WallTime now) {
  const auto has_expired = [&](const Item& item) { return item.stage == Stage::visible && item.letter.expires <= now; };
  std::erase_if(live_.queued, has_expired);
  std::erase_if(live_.retained, has_expired);
  std::erase_if(live_.interests, [&](const Interest& interest) { return interest.expires <= now; });
}

std::string Model::contents(const std::string& queue) const {
  std::string all;
  for (const std::size_t index : visible_on(queue)) {
    all += fmt::format("{}/{} ", live_.queued[index].letter.body, live_.queued[index].backouts);
  }
  return all;
}

std::size_t Model::depth(const std::string& queue) const {
  std::size_t count = 0;
  for (const Item& item : live_.queued) count += item.place == queue && item.stage != Stage::taken ? 1 : 0;
  return count;
}

std::vector<std::size_t> Model::visible_on(const std::string& queue) const {
  std::vector<std::size_t> indexes;
  for (std::int32_t priority = highest_priority; priority >= 0; --priority) {
    for (std::size_t index = 0; index < live_.queued.size(); ++index) {
      const Item& item = live_.queued[index];
      if (item.letter.priority == priority && item.stage == Stage::visible && item.place == queue) {
        indexes.push_back(index);
      }
    }
  }
  return indexes;
}

bool Model::offer(const Unit& unit, const Interest& interest, const std::string& topic, Letter letter) {
  if (!levels_match(interest.pattern, topic) || (!interest.colour.empty() && interest.colour != letter.colour)) {
    return true;
  }
  if (depth(interest.queue) >= max_depth) return !(letter.persistent && interest.durable);
  letter.correl_id = interest.correl_id;
  live_.queued.push_back({interest.queue, std::move(letter), Stage::uncommitted, unit});
  return true;
}

void Model::finish(const Unit& unit, bool stores) {
  const auto extract = [&](std::vector<Item>& items, Stage stage) {
    const auto is_wanted = [&](const Item& item) { return item.stage == stage && item.unit == unit; };
    std::vector<Item> found;
    std::copy_if(items.begin(), items.end(), std::back_inserter(found), is_wanted);
    std::erase_if(items, is_wanted);
    for (const Item& item : found) stores = stores || item.letter.persistent;
    return found;
  };
  extract(live_.queued, Stage::taken);
  for (Item& fresh : extract(live_.retained, Stage::uncommitted)) {
    std::erase_if(live_.retained, [&](const Item& old) {
      const bool replaced = old.stage == Stage::visible && old.place == fresh.place;
      stores = stores || (replaced && old.letter.persistent);
      return replaced;
    });
    fresh.stage = Stage::visible;
    live_.retained.push_back(std::move(fresh));
  }

  std::vector<Item> puts = extract(live_.queued, Stage::uncommitted);
  bool waits = stores;
  for (const Item& put : puts) {
    for (const Item& other : live_.queued)
      waits = waits || (other.stage == Stage::unsynced && other.place == put.place);
  }
  for (Item& put : puts) {
    put.stage = waits ? Stage::unsynced : Stage::visible;
    live_.queued.push_back(std::move(put));
  }
  if (waits) unsettled_.insert(unit.first);
}

}  // namespace psgate::broker
