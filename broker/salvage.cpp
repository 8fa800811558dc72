#include "broker/salvage.hpp"

#include <fmt/ranges.h>

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/objects/attributes.hpp"
#include "broker/record.hpp"
#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

store::PutObject row_of(const Definition& definition) {
  return {std::string(noun_of(kind_of(definition))), name_of(definition), pack_definition(definition)};
}

bool is_readable(const std::string& record) {
  Content content{.provenance = {Principal::nobody()}};
  return unpack_content(record, content);
}

}  // namespace

// Passes on the rows that are sound, and mends or reports the others.
class Salvage::Sorter final : public store::Loader {
 public:
  Sorter(Salvage& salvage, store::Loader& next) : salvage_(salvage), next_(next) {}

  void object(const store::PutObject& row) override {
    std::uint64_t ids = 0;
    if (row.kind == Checkpoints::stored_kind || (row.kind == Ids::stored_kind && unpack(row.record, ids))) {
      return next_.object(row);
    }
    if (Publisher one; row.kind == Publisher::stored_kind && unpack(row.record, one)) return next_.object(row);
    if (BranchRecord branch; row.kind == BranchRecord::stored_kind && unpack(row.record, branch)) {
      queues_[branch.number] = "(none yet: it is a put of transaction " + row.name + ")";
      return next_.object(row);
    }
    const auto definition = unpack_definition(row.kind, row.record);
    if (!definition)
      return damaged_object(row, store::Failure(fmt::format("{} {} cannot be read", row.kind, row.name)));
    if (const auto* queue = std::get_if<QueueDefinition>(&*definition)) queues_[queue->number] = queue->name;
    if (row.kind == noun_of(Kind::queue) && row.name == queue_name)
      salvage_queue_ = std::get<QueueDefinition>(*definition).number;
    has_queue_manager_ |= kind_of(*definition) == Kind::queue_manager;
    has_definitions_ = true;
    next_.object(row);
  }

  void damaged_object(const store::PutObject& row, const store::Failure& failure) override {
    salvage_.may_have_lost_rows_ = true;
    if (row.kind == noun_of(Kind::queue_manager) && is_valid_name(row.name)) q_mgr_name_ = row.name;
    salvage_.report({failure.what()});
  }

  void objects_loaded() override {
    if (!has_queue_manager_ && (has_definitions_ || salvage_.may_have_lost_rows_)) {
      next_.object(row_of(QueueManagerDefinition{.name = q_mgr_name_, .identifier = q_mgr_name_ + "_repaired"}));
      salvage_.report({"the store has lost its queue manager",
                       fmt::format("it is called {}, and has the default attributes", q_mgr_name_)});
    }
    may_have_lost_queues_ = salvage_.may_have_lost_rows_;
    if (salvage_.reports_ > salvage_.reports_at_opening_) {
      salvage_.report({"definitions are lost, and may include users, authority records and a channel's guards",
                       "system objects come back with their defaults, and with no users every caller is believed: "
                       "check `psgate mqsc --dump` before applications connect"});
    }
    next_.objects_loaded();
  }

  void message(std::uint64_t number, std::size_t size) override {
    finish_message();
    message_ = {number};
    try {
      salvage_.current_ = salvage_.source_->read(number);
      if (!is_readable(salvage_.current_.record))
        throw store::Failure(fmt::format("message {} cannot be read", number));
    } catch (const store::Unavailable&) {
      throw;
    } catch (const store::Failure& failure) {
      const auto* damaged = dynamic_cast<const store::Damaged*>(&failure);
      message_.damage = {failure.what(), {}, number, damaged != nullptr ? damaged->data : nullptr};
      return;
    }
    sound_.push_back(number);
    next_.message(number, size);
  }

  void entry(const store::PutEntry& row) override {
    const bool has_queue = row.queue == Retained::queue_number || queues_.contains(row.queue);
    if (!has_queue && !may_have_lost_queues_) return;  // Its queue has been deleted or cleared.
    Entry entry;
    const bool is_whole = unpack(row.record, entry) &&
                          (row.queue != Retained::queue_number || (entry.delivery && !entry.delivery->topics.empty()));
    if (!is_whole) return damaged_entry(row, store::Failure(fmt::format("entry {} cannot be read", row.sequence)));
    if (row.message != message_.number) {
      return salvage_.report({fmt::format("the store has lost message {}, {}", row.message, place_of(row, entry))});
    }
    if (message_.damage) return message_.places.push_back(place_of(row, entry));
    message_.is_claimed = true;
    store::PutEntry saved = row;
    if (const auto sound = unpack_entry(row); !sound) {
      mend_fields(entry.envelope, entry.grouping);
      saved.record = pack(entry);
      salvage_.report(
          {fmt::format("{} ({})", sound.error().detail, place_of(row, entry)), "the message is back in its place"});
    }
    if (!has_queue) {
      saved.queue = salvage_queue();
      ++rescued_;
    }
    next_.entry(saved);
  }

  void damaged_entry(const store::PutEntry& row, const store::Failure& failure) override {
    salvage_.may_have_lost_rows_ = true;
    homeless_.insert(row.message);
    const auto queue = queues_.find(row.queue);
    salvage_.report({failure.what() + (queue != queues_.end() ? " (on queue " + queue->second + ")" : "")});
  }

  void finish() {
    finish_message();
    // With all rows sound, these were written ahead for units of work that never committed.
    if (salvage_.may_have_lost_rows_) homeless_.insert(unclaimed_.begin(), unclaimed_.end());
    for (const std::uint64_t number : homeless_) {
      if (!std::ranges::binary_search(sound_, number)) continue;
      Entry entry{.envelope = {.priority = 0, .persistence = Persistence::yes}};
      std::ranges::copy(fmt::format("SALVAGED{:016X}", number), entry.envelope.msg_id.bytes.begin());
      next_.entry({number, number, salvage_queue(), pack(entry)});
      ++rescued_;
    }
    if (rescued_ == 0) return;
    salvage_.report({fmt::format("{} sound message(s) have lost their queue", rescued_),
                     fmt::format("they are on {}", queue_name)});
  }

 private:
  struct Current {
    std::uint64_t number = 0;
    bool is_claimed = false;
    std::optional<Damage> damage;
    std::vector<std::string> places;
  };

  [[nodiscard]] std::string place_of(const store::PutEntry& row, const Entry& entry) const {
    if (row.queue == Retained::queue_number) return fmt::format("retained on '{}'", entry.delivery->topics.front());
    const auto queue = queues_.find(row.queue);
    return fmt::format("MsgId {:02X} on {}", fmt::join(entry.envelope.msg_id.bytes, ""),
                       queue != queues_.end() ? "queue " + queue->second : "a lost queue");
  }

  void finish_message() {
    constexpr std::size_t most_places = 10;
    if (!message_.damage) {
      if (message_.number != 0 && !message_.is_claimed) unclaimed_.push_back(message_.number);
      return;
    }
    std::vector<std::string>& places = message_.places;
    if (const std::size_t count = places.size(); count > most_places) {
      places.resize(most_places);
      places.push_back(fmt::format("and {} more", count - most_places));
    }
    if (!places.empty()) message_.damage->fault += fmt::format(" ({})", fmt::join(places, "; "));
    salvage_.report(*message_.damage);
  }

  std::uint64_t salvage_queue() {
    if (salvage_queue_ == 0) {
      salvage_queue_ = 1;  // The numbers that a gateway gives start from the time of day.
      next_.object(row_of(QueueDefinition{.name = std::string(queue_name),
                                          .description = "Messages that psgate repair has saved",
                                          .number = salvage_queue_,
                                          .max_depth = greatest_count,
                                          .max_message_length = greatest_message_length}));
    }
    return salvage_queue_;
  }

  Salvage& salvage_;
  store::Loader& next_;
  std::map<std::uint64_t, std::string> queues_;
  std::string q_mgr_name_ = "QM1";
  bool has_queue_manager_ = false, has_definitions_ = false, may_have_lost_queues_ = false;
  Current message_;
  std::vector<std::uint64_t> sound_, unclaimed_;
  std::set<std::uint64_t> homeless_;
  std::uint64_t salvage_queue_ = 0;
  std::size_t rescued_ = 0;
};

Salvage::Salvage(const Open& open, std::function<void(const Damage&)> report)
    : report_(std::move(report)),
      source_(open([this](const std::string& fault) {
        may_have_lost_rows_ = true;
        this->report({fault});
      })),
      reports_at_opening_(reports_) {}

void Salvage::load(store::Loader& loader) {
  Sorter sorter(*this, loader);
  source_->load(sorter);
  sorter.finish();
}

}  // namespace psgate::broker
