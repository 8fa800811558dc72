#include "broker/renaming.hpp"

#include <fmt/chrono.h>

#include "broker/checkpoints.hpp"
#include "broker/group/rules.hpp"
#include "broker/ids.hpp"
#include "broker/objects/attributes.hpp"
#include "broker/pubsub/publishers.hpp"
#include "broker/record.hpp"
#include "broker/xa/branch_record.hpp"

namespace psgate::broker {
namespace {

class StoredObjects final : public store::Loader {
 public:
  void object(const store::PutObject& object) override { all.push_back(object); }
  void objects_loaded() override {}
  void message(std::uint64_t /*number*/, std::size_t /*size*/) override {}
  void entry(const store::PutEntry& /*entry*/) override {}
  void damaged_entry(const store::PutEntry& /*entry*/, const store::Failure& /*failure*/) override {}

  std::vector<store::PutObject> all;
};

class Renamer {
 public:
  Renamer(std::string old_name, std::string name, WallTime now)
      : old_(std::move(old_name)), new_(std::move(name)), now_(now) {}

  void consider(const store::PutObject& stored) {
    if (stored.kind == Ids::stored_kind && unpack(stored.record, reserved_ids_)) {
      // The alias takes the number after those that were reserved.
      changes.emplace_back(store::PutObject{stored.kind, stored.name, pack(reserved_ids_ + 1)});
    }
    if (stored.kind == BranchRecord::stored_kind) ++branches_;
    if (stored.kind == Checkpoints::stored_kind && stored.name == membership_checkpoint) {
      note(
          "It is a member of a queue sharing group, whose store is found by its name. From now on start it with the "
          "--store-schema that you gave here, or it will start empty.");
    }
    if (Publisher publisher;
        stored.kind == Publisher::stored_kind && unpack(stored.record, publisher) && publisher.address.q_mgr == new_) {
      publisher.address.q_mgr.clear();
      changes.emplace_back(store::PutObject{stored.kind, stored.name, pack(publisher)});
    }
    auto definition = unpack_definition(stored.kind, stored.record);
    if (definition && std::visit([this](auto& object) { return rewrite(object); }, *definition)) {
      changes.emplace_back(store::PutObject{stored.kind, stored.name, pack_definition(*definition)});
    }
  }

  Renaming finish() {
    if (!is_old_name_taken_) {
      const QueueDefinition alias{.name = old_,
                                  .description = "A former name of this queue manager",
                                  .type = QueueType::remote,
                                  .number = reserved_ids_ + 1,
                                  .remote_q_mgr = new_,
                                  .created = now_,
                                  .altered = now_};
      changes.emplace_back(store::PutObject{std::string(noun_of(Kind::queue)), old_, pack_definition(alias)});
    }
    if (branches_ > 0) {
      note("{} XA transaction(s) are in doubt. Their coordinator must connect by the new name to finish them.",
           branches_);
    }
    return {old_, !is_old_name_taken_, std::move(notes_)};
  }

  store::Batch changes;

 private:
  template <class... Args>
  void note(fmt::format_string<Args...> text, Args&&... args) {
    notes_.push_back(fmt::format(text, std::forward<Args>(args)...));
  }

  // Each says whether it has changed the object.
  bool rewrite(auto& /*object*/) { return false; }

  bool rewrite(QueueManagerDefinition& q_mgr) {
    if (q_mgr.parent == new_) {
      throw store::Failure(fmt::format("{} is this queue manager's PARENT; run ALTER QMGR PARENT(' ') first", new_));
    }
    if (q_mgr.name_in_ids.empty()) q_mgr.name_in_ids = old_;
    q_mgr.name = new_;
    q_mgr.identifier = new_identifier(new_, now_);
    q_mgr.altered = now_;
    return true;
  }

  bool rewrite(QueueDefinition& queue) {
    const bool is_alias = queue.type == QueueType::remote && queue.remote_name.empty();
    const bool leads_here = is_alias && (queue.remote_q_mgr.empty() || queue.remote_q_mgr == old_);
    if (queue.name == names::outbox) {
      note("Other gateways on NATS know this one as {0}. Run RESET CLUSTER for {0} on them.", old_);
    }
    if (queue.name == new_ && leads_here) {
      changes.emplace_back(store::DropObject{std::string(noun_of(Kind::queue)), queue.name});
      note("Alias {} is no longer needed, and is deleted.", new_);
      return false;
    }
    if (queue.name == new_ && (is_alias || queue.transmission)) {
      note("Queue {0} led to another queue manager called {0}. What is addressed to {0} now stays here.", new_);
    }
    if (queue.name == old_ && !leads_here) {
      is_old_name_taken_ = true;
      note("Queue {0} exists, so {0} cannot be an alias. What is addressed to {0} will NOT arrive here.", old_);
    }
    if (queue.type != QueueType::remote) return false;
    if (queue.remote_q_mgr == new_ && (is_alias || queue.transmission_queue.empty())) {
      note("Queue {} has RQMNAME({}), which now means this queue manager.", queue.name, new_);
    }
    if (queue.remote_q_mgr != old_ || (!is_alias && !queue.transmission_queue.empty())) return false;
    note("Queue {} had RQMNAME({}), and now has RQMNAME({}).", queue.name, old_, new_);
    queue.remote_q_mgr = new_;
    return true;
  }

  bool rewrite(SubscriptionDefinition& subscription) {
    const std::string called =
        subscription.name.empty()
            ? fmt::format("The subscription of {} to '{}'", subscription.destination, subscription.topic_string)
            : fmt::format("Subscription '{}'", subscription.name);
    if (subscription.topic_string.find(fmt::format("/{:48}/", old_)) != std::string::npos) {
      note("{} names the metatopics of {}, and will get nothing. Register it again.", called, old_);
    }
    if (subscription.destination_q_mgr != new_) return false;
    note("{} delivered to {} at another queue manager called {}. It now needs that queue here.", called,
         subscription.destination, new_);
    subscription.destination_q_mgr.clear();
    return true;
  }

  bool rewrite(LinkDefinition& link) {
    note("The other end of link {} may still address this queue manager as {}.", link.name, old_);
    return false;
  }

  bool rewrite(ChannelDefinition& channel) {
    if (channel.sends() && !channel.name.starts_with("SYSTEM.")) {
      note(
          "The other end of channel {} has counted its messages under the name {}. Run RESOLVE CHANNEL if a batch is "
          "in doubt, and RESET CHANNEL.",
          channel.name, old_);
    }
    return false;
  }

  bool rewrite(MediationDefinition& mediation) {
    const auto has_old_name = [&](const std::string& text) { return text.find(old_) != std::string::npos; };
    if (has_old_name(mediation.selector) || std::ranges::any_of(mediation.steps, has_old_name)) {
      note("The SELECTOR or STEPS of mediation {} mention {}, and are unchanged. Check them.", mediation.name, old_);
    }
    return false;
  }

  const std::string old_, new_;
  const WallTime now_;
  std::vector<std::string> notes_;
  std::uint64_t reserved_ids_ = 0;
  std::size_t branches_ = 0;
  bool is_old_name_taken_ = false;
};

}  // namespace

// Finer than MQ's: it tells apart two gateways of one name that one script has started.
std::string new_identifier(std::string_view name, WallTime now) {
  return fmt::format("{:.24}_{:%F_%H.%M.%S}.{:03}", name, fmt::gmtime(now), now.time_since_epoch().count() % 1000);
}

Renaming rename_queue_manager(store::Store& store, const std::string& name, WallTime now) {
  if (!is_valid_name(name)) throw store::Failure("a queue manager's name has 1 to 48 letters, digits and . _ / %");
  StoredObjects objects;
  store.load(objects);
  if (std::ranges::count(objects.all, store::unfinished_copy, &store::PutObject::kind) > 0) {
    throw store::Failure("this store is a copy that was cut short");
  }
  const auto q_mgr = std::ranges::find(objects.all, noun_of(Kind::queue_manager), &store::PutObject::kind);
  if (q_mgr == objects.all.end()) throw store::Failure("the store has no queue manager");
  if (q_mgr->name == name) throw store::Failure(fmt::format("the queue manager is called {} already", name));

  Renamer renamer(q_mgr->name, name, now);
  for (const store::PutObject& object : objects.all) renamer.consider(object);
  Renaming renaming = renamer.finish();
  // The queue manager's row is kept under its name.
  for (store::Change& change : renamer.changes) {
    if (auto* put = std::get_if<store::PutObject>(&change); put != nullptr && put->kind == q_mgr->kind)
      put->name = name;
  }
  renamer.changes.emplace_back(store::DropObject{q_mgr->kind, q_mgr->name});
  store.commit(renamer.changes);
  return renaming;
}

}  // namespace psgate::broker
