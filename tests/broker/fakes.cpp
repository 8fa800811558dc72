#include "tests/broker/fakes.hpp"

namespace psgate::broker {
namespace {

Draft about(const Entry& entry, std::string_view what) {
  return {
      .content = {.data = fmt::format("{}({})", what, entry.content().data), .provenance = entry.content().provenance},
      .envelope = {.priority = entry.envelope.priority, .persistence = entry.envelope.persistence}};
}

}  // namespace

PropertyLookup FakeFormats::properties_of(const Entry& entry) const {
  return [&entry](std::string_view name) {
    const std::string& colour = entry.content().descriptor;
    return name == "colour" && !colour.empty() ? PropertyValue(colour) : PropertyValue();
  };
}

Result<esql::FieldTree> FakeFormats::fields_of(const Entry& /*entry*/, esql::Part /*part*/) const {
  return esql::FieldTree();
}

bool FakeFormats::fits(const Entry& entry, std::size_t limit) const { return entry.content().data.size() <= limit; }

Draft FakeFormats::dead_letter(const Entry& entry, const Address& destination, const Error& cause) const {
  return about(entry, fmt::format("{}:{}", destination.queue, static_cast<int>(cause.reason)));
}

Draft FakeFormats::transmission(const Entry& entry, const Address& destination) const {
  return about(entry, fmt::format("{}@{}", destination.queue, destination.q_mgr));
}

AddressedDraft FakeFormats::report(const Entry& entry, Report kind) const {
  return {{report_queue}, about(entry, kind == Report::arrival ? "coa" : kind == Report::delivery ? "cod" : "expired")};
}

Draft FakeFormats::trigger(const QueueDefinition& queue, const ProcessDefinition& process) const {
  return {.content = {.data = fmt::format("{}({})", process.appl_id, queue.name), .provenance = {Principal::nobody()}},
          .envelope = {.persistence = Persistence::no}};
}

void MemoryStore::load(store::Loader& loader) {
  for (const auto& [key, object] : objects) loader.object(object);
  loader.objects_loaded();
  auto entry = entries.begin();
  for (const auto& [number, message] : messages) {
    loader.message(number, message.data->size());
    for (; entry != entries.end() && entry->first.first <= number; ++entry) loader.entry(entry->second);
  }
  EXPECT_TRUE(entry == entries.end());
}

store::StoredMessage MemoryStore::read(std::uint64_t number) {
  ++messages_read;
  const auto found = messages.find(number);
  if (found == messages.end()) throw store::Failure("the message is lost");
  return {found->second.record, *found->second.data};
}

std::int64_t MemoryStore::room() { return capacity - bytes_; }

void MemoryStore::commit(const store::Batch& batch) {
  ++commits;
  for (const store::Change& change : batch) {
    if (const auto* put = std::get_if<store::PutObject>(&change)) objects[{put->kind, put->name}] = *put;
    if (const auto* drop = std::get_if<store::DropObject>(&change)) objects.erase({drop->kind, drop->name});
    if (const auto* put = std::get_if<store::PutEntry>(&change)) entries[{put->message, put->sequence}] = *put;
    if (const auto* drop = std::get_if<store::DropEntry>(&change)) {
      EXPECT_EQ(entries.erase({drop->message, drop->sequence}), 1U);
    }
    if (const auto* drop = std::get_if<store::DropMessage>(&change)) {
      const auto dropped = messages.extract(drop->number);
      ASSERT_TRUE(dropped);
      bytes_ -= std::ssize(*dropped.mapped().data);
    }
    if (const auto* put = std::get_if<store::PutMessage>(&change)) {
      EXPECT_TRUE(messages.emplace(put->number, *put).second);
      ++messages_written;
      bytes_ += std::ssize(*put->data);
    }
  }
}

void ManualJournal::read(std::vector<std::uint64_t> numbers, std::function<void(std::vector<Read>)> done) {
  EXPECT_FALSE(read_);
  read_ = [done = std::move(done), messages = store::read_each(store_, numbers)] { done(messages); };
}

bool ManualJournal::serve_read() {
  if (!read_) return false;
  std::exchange(read_, nullptr)();
  return true;
}

bool ManualJournal::sync_one() {
  if (pending_.empty()) return false;
  const auto [batch, synced] = std::move(pending_.front());
  pending_.pop_front();
  store_.commit(batch);
  synced();
  return true;
}

}  // namespace psgate::broker
