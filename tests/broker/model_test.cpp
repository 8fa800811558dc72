// Random operations on the broker and on a model of it, which must agree after each.
#include "tests/broker/model.hpp"

#include <random>

#include "broker/store/sqlite_store.hpp"
#include "tests/broker/scratch_folder.hpp"

namespace psgate::broker {
namespace {

constexpr std::size_t sessions = 3;
constexpr const char* queues[] = {"Q", "Q2"};

class Comparison {
 public:
  Comparison(store::Store& store, unsigned seed) : store_(store), seed_(seed), random_(seed) {
    if (seed % 2 == 0) rig_.body_memory = 2048;  // Two bodies, so that the others go to disk.
    rig_.start(store);
    Catalog& catalog = rig_.core().catalog;
    for (const char* name : queues) {
      EXPECT_TRUE(catalog.define(QueueDefinition{.name = name, .max_depth = Model::max_depth}));
    }
    EXPECT_TRUE(catalog.define(topic_object("A", "a", {.dead_lettering = Gate::disabled})));
    rig_.sync();
  }

  void run(int steps) {
    for (step_ = 0; step_ < steps && !testing::Test::HasFailure(); ++step_) {
      SCOPED_TRACE(fmt::format("seed {}, step {}", seed_, step_));
      operate(random_() % sessions);
      rig_.run();
      model_.expire(rig_.clock.wall());
      compare();
    }
  }

 private:
  // Not the standard distributions, whose results differ between libraries.
  bool one_in(unsigned count) { return random_() % count == 0; }
  const char* pick(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }
  const char* any_queue() { return queues[random_() % std::size(queues)]; }
  CorrelId any_correl_id() { return correl(one_in(2) ? 1 : 2); }
  WallTime any_expiry() { return one_in(3) ? rig_.clock.wall() + Duration(10 + random_() % 10 * 10) : never; }
  Letter any_letter() {
    return {.body = fmt::format("m{}", step_),
            .persistent = one_in(2),
            .syncpoint = one_in(3),
            .priority = static_cast<std::int8_t>(one_in(4) ? 5 : 0),
            .correl_id = any_correl_id(),
            .expires = any_expiry(),
            .colour = pick({"", "red", "blue"})};
  }

  void operate(std::size_t session) {
    const auto roll = random_() % 100;
    if (roll < 12) return put(session);
    if (roll < 26) return publish(session);
    if (roll < 56) return get(session);
    if (roll < 62) return subscribe(session);
    if (roll < 65) return unsubscribe(session);
    if (roll < 73) return rig_.client(session).session.commit(), model_.commit(session);
    if (roll < 78) return rig_.client(session).session.back_out(), model_.back_out(session);
    if (roll < 80) return rig_.disconnect(session), model_.disconnect(session);
    if (roll < 86) return rig_.advance(Duration(10 + random_() % 3 * 10));
    if (roll < 98) return sync();
    rig_.start(store_);
    model_.crash();
  }

  void put(std::size_t session) {
    const char* queue = any_queue();
    const Letter letter = any_letter();
    EXPECT_EQ(rig_.client(session).put(queue, letter), model_.put(session, queue, letter));
  }

  void publish(std::size_t session) {
    const char* topic = pick({"a", "a/b", "a/c", "a//b"});
    Letter letter = any_letter();
    letter.retain = one_in(2);
    // The broker is free to choose when such a one leaves the store, and replacing it waits only until then.
    if (letter.retain && letter.persistent) letter.expires = never;
    EXPECT_EQ(rig_.client(session).publish(topic, letter), model_.publish(session, topic, letter));
  }

  void get(std::size_t session) {
    const char* queue = any_queue();
    const auto wanted = one_in(3) ? std::optional(any_correl_id()) : std::nullopt;
    const bool syncpoint = one_in(3);
    const GetRequest request{.match = {.correl_id = wanted},
                             .syncpoint = syncpoint ? GetRequest::Syncpoint::yes : GetRequest::Syncpoint::no};
    EXPECT_EQ(rig_.client(session).get(queue, request), model_.get(session, queue, wanted, syncpoint));
  }

  void subscribe(std::size_t session) {
    Model::Interest interest{.session = session,
                             .pattern = pick({"#", "a", "a/b", "a/+", "#/b"}),
                             .queue = any_queue(),
                             .colour = pick({"", "", "red"}),
                             .correl_id = any_correl_id(),
                             .durable = one_in(2),
                             .expires = any_expiry()};
    SubscriptionDefinition wanted = wanting(interest.pattern, interest.queue);
    if (!interest.colour.empty()) wanted.selector = fmt::format("colour = '{}'", interest.colour);
    wanted.correl_id = interest.correl_id;
    wanted.durable = interest.durable ? Durable::yes : Durable::no;
    wanted.expires = interest.expires;
    const auto created = rig_.client(session).subscribe(wanted);
    if (created) interest.number = (*created)->number;
    EXPECT_EQ(reason_of(created), model_.subscribe(interest));
  }

  void unsubscribe(std::size_t session) {
    if (model_.interests().empty()) return;
    const std::uint64_t number = model_.interests()[random_() % model_.interests().size()].number;
    rig_.client(session).session.unsubscribe(number);
    model_.unsubscribe(number);
  }

  void sync() {
    rig_.sync();
    model_.sync();
    for (std::size_t session = 0; session < sessions; ++session) EXPECT_TRUE(*rig_.client(session).settled());
  }

  void compare() {
    for (const char* queue : queues) {
      std::string contents;
      for (const Entry& entry : rig_.entries(queue)) {
        contents += fmt::format("{}/{} ", entry.content().data, entry.backout_count);
      }
      EXPECT_EQ(contents, model_.contents(queue)) << queue;
      EXPECT_EQ(rig_.core().catalog.queue(queue)->depth(), model_.depth(queue)) << queue;
    }
    std::set<std::uint64_t> actual, wanted;
    rig_.core().subscriptions.for_each([&](const Subscription& subscription) {
      if (subscription.expires > rig_.clock.wall()) actual.insert(subscription.number);
    });
    for (const Model::Interest& interest : model_.interests()) wanted.insert(interest.number);
    EXPECT_EQ(actual, wanted);
    for (std::size_t session = 0; session < sessions; ++session) {
      EXPECT_FALSE(model_.must_wait(session) && *rig_.client(session).settled()) << "session " << session;
    }
  }

  store::Store& store_;
  unsigned seed_;
  std::mt19937 random_;
  int step_ = 0;
  Rig rig_;
  Model model_;
};

TEST(BrokerAndModel, AgreeOverAStoreInMemory) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    MemoryStore store;
    Comparison(store, seed).run(500);
    Rig().start(store);  // Which drops what open units had written ahead.
    std::set<std::uint64_t> referred_to;
    for (const auto& [key, entry] : store.entries) referred_to.insert(entry.message);
    EXPECT_EQ(store.messages.size(), referred_to.size()) << "seed " << seed;
  }
}

TEST(BrokerAndModel, AgreeOverSqlite) {
  const tests::ScratchFolder folder;
  const auto store = store::open_sqlite_store(folder.path);
  Comparison(*store, 1414).run(500);
}

}  // namespace
}  // namespace psgate::broker
