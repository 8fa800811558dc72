#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

void append_word(std::string& words, const std::string& word) { words += words.empty() ? word : " " + word; }

}  // namespace

CorrelId correl(std::uint8_t number) { return {{number}}; }

Draft Letter::draft() const {
  return {.content = {.descriptor = colour,
                      .data = body,
                      .provenance = {.principal = Principal::queue_manager(), .pub_level = pub_level}},
          .envelope = {.correl_id = correl_id,
                       .expires = expires,
                       .priority = priority,
                       .persistence = persistent ? Persistence::yes : Persistence::no}};
}

Draft plain(std::string body) { return {{.data = std::move(body), .provenance = {Principal::queue_manager()}}}; }

Result<std::size_t> publish_on(UnitOfWork& unit, std::variant<Draft, Entry> message, ToTopics to,
                               PublishOptions options) {
  return accept(unit, {.message = std::move(message),
                       .to = std::move(to),
                       .authority = Principal::queue_manager(),
                       .source = Source::broker,
                       .publishing = std::move(options)});
}

Reason Client::open(const OpenRequest& request) {
  auto opened = Handle::open(session, request);
  if (opened) handles_[request.address.queue] = std::move(*opened);
  return reason_of(opened);
}

Handle& Client::handle(const std::string& queue) {
  if (!handles_.contains(queue)) {
    EXPECT_EQ(open({.address = {queue}, .input = InputMode::shared, .browse = true, .output = true}), Reason::none);
  }
  return *handles_.at(queue);
}

Reason Client::put(const Address& to, Draft draft, PutRequest request) {
  const auto opened = Handle::open(session, {.address = to, .output = true});
  return opened ? reason_of((*opened)->put(std::move(draft), std::move(request))) : reason_of(opened);
}

Reason Client::put(const std::string& queue, const Letter& letter) {
  return put({queue}, letter.draft(), {letter.syncpoint, letter.deferred, {.retain = letter.retain}});
}

Reason Client::publish(const std::string& topic, const Letter& letter, PublishOptions options) {
  options.retain = letter.retain;
  return reason_of(session.perform(letter.syncpoint, [&](UnitOfWork& unit) {
    const auto matched = publish_on(unit, letter.draft(), {{topic}}, options);
    return matched ? Status() : failure_of(matched);
  }));
}

Result<const Subscription*> Client::subscribe(const SubscriptionDefinition& definition) {
  Result<const Subscription*> created;
  session.run_until_caught_up([&] { created = session.subscribe(definition); });
  while (session.is_catching_up()) {
    if (!storage_.do_all_but_sync()) session.core().scheduler.run();
  }
  return created;
}

std::shared_ptr<const Got> Client::start_get(const std::string& queue, GetRequest request) {
  auto got = std::make_shared<Got>();
  const auto done = [got](const Status& status) {
    got->text = !status ? as_text(reason_of(status)) : got->entry.message ? got->entry.content().data : "nothing";
  };
  if (!request.accept) {
    request.accept = [got](const Entry& entry, Position /*position*/) {
      got->entry = entry;
      return true;
    };
  }
  const auto getter = handle(queue).getter_for(request);
  getter ? (*getter)->get(std::move(request), done) : done(failure_of(getter));
  return got;
}

std::shared_ptr<const Got> Client::finish_get(const std::string& queue, GetRequest request) {
  auto got = start_get(queue, std::move(request));
  while (storage_.do_all_but_sync()) {
  }
  return got;
}

std::string Client::get(const std::string& queue, GetRequest request) {
  return finish_get(queue, std::move(request))->text;
}

std::string Client::drain(const std::string& queue, const GetRequest& request) {
  std::string bodies;
  for (auto got = finish_get(queue, request); got->entry.message; got = finish_get(queue, request)) {
    append_word(bodies, got->text);
  }
  return bodies;
}

std::shared_ptr<const bool> Client::settled() {
  auto answered = std::make_shared<bool>();
  session.when_settled([answered] { *answered = true; });
  return answered;
}

Rig::Running::Running(Rig& rig, store::Store& store)
    : scheduler(rig.clock, [] {}),
      storage(store),
      broker(
          scheduler, storage.with(rig.body_memory), formats,
          [&rig](std::string_view event, const Error& /*cause*/) { rig.warnings.emplace_back(event); }, rig.limits) {}

void Rig::start(store::Store& store, const std::string& name) {
  crash();
  running_ = std::make_unique<Running>(*this, store);
  broker().recover(store, name);
  sync();
}

void Rig::crash() {
  clients_.clear();
  running_.reset();
}

Client& Rig::client(std::size_t number) { return clients_.try_emplace(number, broker(), storage()).first->second; }

void Rig::run() {
  while (running_->scheduler.run().value_or(SteadyTime::max()) <= clock.steady() || storage().do_all_but_sync()) {
  }
}

bool Rig::sync_one() {
  run();
  const bool synced = storage().journal.sync_one();
  run();
  return synced;
}

void Rig::sync() {
  // A group may be waiting for more callers. Only the steady clock moves, so nothing expires meanwhile.
  const auto outwait = [this] {
    constexpr Duration longest_wait(10);
    if (core().committer.is_sent(core().committer.latest())) return false;
    clock.advance(longest_wait);
    clock.set_wall_by(-longest_wait);
    return sync_one();
  };
  while (sync_one() || outwait()) {
  }
}

void Rig::advance(Duration time) {
  clock.advance(time);
  run();
}

std::vector<Entry> Rig::entries(std::string_view queue) {
  const QueuePtr named = core().catalog.queue(queue);
  if (!named) throw std::invalid_argument(fmt::format("there is no queue {}", queue));
  const EntryList& list = named->entries();
  std::vector<Entry> all;
  for (auto found = list.first(); found; found = list.first({}, found.position)) all.push_back(*found.entry);
  for (const Entry& entry : all) core().bodies.prefetch(entry.message);
  while (storage().do_all_but_sync()) {
  }
  return all;
}

std::string Rig::contents(std::string_view queue) {
  std::string bodies;
  for (const Entry& entry : entries(queue)) append_word(bodies, entry.content().data);
  return bodies;
}

SubscriptionDefinition wanting(std::string topic, std::string queue) {
  SubscriptionDefinition definition;
  definition.durable = Durable::no;
  definition.topic_string = std::move(topic);
  definition.destination = std::move(queue);
  return definition;
}

TopicDefinition topic_object(std::string name, std::string topic_string, const TopicPolicy& policy) {
  return {policy, std::move(name), {}, std::move(topic_string)};
}

BrokerTest::BrokerTest() {
  restart();
  for (const char* name : {"Q", "Q2", FakeFormats::report_queue}) define(QueueDefinition{.name = name});
  sync();
}

void BrokerTest::define(Definition definition) {
  EXPECT_EQ(reason_of(core().catalog.define(std::move(definition))), Reason::none);
}

void BrokerTest::alter_queue(const std::string& name, const std::function<void(QueueDefinition&)>& change) {
  QueueDefinition definition = core().catalog.queue(name)->definition();
  change(definition);
  EXPECT_EQ(reason_of(core().catalog.alter(std::move(definition))), Reason::none);
}

void BrokerTest::alter_queue_manager(const std::function<void(QueueManagerDefinition&)>& change) {
  QueueManagerDefinition definition = core().catalog.queue_manager();
  change(definition);
  EXPECT_EQ(reason_of(core().catalog.alter(std::move(definition))), Reason::none);
}

SubscriptionDefinition BrokerTest::subscribe(const SubscriptionDefinition& definition, std::size_t by) {
  const auto created = client(by).subscribe(definition);
  EXPECT_EQ(reason_of(created), Reason::none);
  return created ? (*created)->definition() : SubscriptionDefinition();
}

void BrokerTest::put(const std::string& queue, const Letter& letter) {
  EXPECT_EQ(client().put(queue, letter), Reason::none);
}

void BrokerTest::publish(const std::string& topic, const Letter& letter) {
  EXPECT_EQ(client().publish(topic, letter), Reason::none);
}

}  // namespace psgate::broker
