#include "tests/crash/workload.hpp"

#include <algorithm>

namespace psgate::tests::crash {
namespace {

using codec::Dialect;

const std::string control_queue = "SYSTEM.BROKER.CONTROL.QUEUE", stream = "SYSTEM.BROKER.DEFAULT.STREAM";
const std::string dead_letters = "SYSTEM.DEAD.LETTER.QUEUE";
const std::string all = "ALL", news = "NEWS", sport = "SPORT", moved = "MOVED", responses = "RESPONSES";
const std::string heard = "HEARD";  // A subscription with a managed queue, which a listener reads.
const std::string delayed = "DELAYED";
const std::string driver_responses = "DRIVER.RESPONSES";
// Nothing reads this until after the last restart, when it must be empty.
const std::string non_persistent = "NON.PERSISTENT";

// Sources of messages. The publishers are 1 and up.
constexpr std::uint32_t driver = 0, publishers = 3, mover = publishers + 1, v7_publisher = mover + 1;
constexpr std::uint32_t xa_commands = v7_publisher + 1, xa_publisher = xa_commands + 1, sender = xa_publisher + 1;

const struct {
  std::string queue;
  Dialect dialect;
  std::string_view pattern;
} subscriptions[] = {
    {all, Dialect::rfh2, "crash/#"},
    {news, Dialect::rfh1, "crash/news/*"},
    {sport, Dialect::pcf, "crash/*/sport"},
};

struct Topic {
  std::string_view name;
  std::vector<std::string> queues;
};
const Topic topics[] = {
    {"crash/news/sport", {all, heard, news, sport}},
    {"crash/news/weather", {all, heard, news}},
    {"crash/live/sport", {all, heard, sport}},
};

std::vector<Copy> copies_of(MessageId id, const Topic& topic) {
  std::vector<Copy> copies;
  copies.reserve(topic.queues.size());
  for (const std::string& queue : topic.queues) copies.push_back({queue, id});
  return copies;
}

Status end_unit(Client& client, Dice& dice) { return dice.one_in(6) ? client.back_out() : client.commit(); }

Status publish_one(Client& client, Dice& dice, std::uint32_t source, Syncpoint syncpoint) {
  constexpr Dialect dialects[] = {Dialect::rfh1, Dialect::rfh2, Dialect::pcf};
  const MessageId id = client.next_id(source);
  const Dialect dialect = dice.pick(dialects);
  const Topic topic = dice.pick(topics);
  const std::string reply_to = dice.one_in(3) ? responses : "";
  std::vector<Copy> copies = copies_of(id, topic);
  if (!reply_to.empty()) copies.push_back({reply_to, id});
  return client.put(stream, publication(id, dialect, topic.name, reply_to), copies, syncpoint);
}

Status publish(Client& client, Dice& dice, std::uint32_t source) {
  if (dice.one_in(8)) {
    PSGATE_CHECK(client.put(non_persistent, non_persistent_message(client.next_id(source)), {}, Syncpoint::no));
  }
  if (dice.one_in(2)) return publish_one(client, dice, source, Syncpoint::no);
  for (std::size_t left = dice.between(1, 5); left > 0; --left) {
    PSGATE_CHECK(publish_one(client, dice, source, Syncpoint::yes));
  }
  return end_unit(client, dice);
}

// Under syncpoint it does not wait for replies.
Status publish_on_topics(Client& client, Dice& dice) {
  const Syncpoint syncpoint = dice.one_in(3) ? Syncpoint::no : Syncpoint::yes;
  for (std::size_t left = dice.between(1, 5); left > 0; --left) {
    const MessageId id = client.next_id(v7_publisher);
    const Topic topic = dice.pick(topics);
    PSGATE_CHECK(client.publish(std::string(topic.name), plain_message(id), copies_of(id, topic), syncpoint));
  }
  return end_unit(client, dice);
}

// Messages that the gateway splits, and messages that it holds back.
Status send_in_parts_or_late(Client& client, Dice& dice) {
  const Syncpoint syncpoint = dice.one_in(3) ? Syncpoint::no : Syncpoint::yes;
  for (std::size_t left = dice.between(1, 5); left > 0; --left) {
    const MessageId id = client.next_id(sender);
    Message message = plain_message(id);
    message.md.grouping.msg_flags = codec::msg_flags::segmentation_allowed;
    PSGATE_CHECK(dice.one_in(2) ? client.put(segments, message, {{segments, id}}, syncpoint)
                                : client.put_delayed(delayed, id, syncpoint));
  }
  return end_unit(client, dice);
}

Status listen(Client& client, Dice& dice) {
  PSGATE_CHECK(client.resume(heard, "crash/#"));
  for (std::size_t left = dice.between(1, 20); left > 0; --left) PSGATE_CHECK(client.hear(heard));
  return end_unit(client, dice);
}

// Waits for one message, and takes up to `most` if they are there. Says how many it took.
Result<std::size_t> take_some(Client& client, const std::string& queue, std::size_t most) {
  for (std::size_t count = 0; count < most; ++count) {
    PSGATE_TRY(const bool found, client.get(queue, Syncpoint::yes, count == 0 ? Wait::yes : Wait::no));
    if (!found) return count;
  }
  return most;
}

Status read(Client& client, Dice& dice, const std::string& queue) {
  if (dice.one_in(3)) return client.get(queue, Syncpoint::no, Wait::yes).map([](bool) {});
  PSGATE_CHECK(take_some(client, queue, dice.between(1, 30)));
  return end_unit(client, dice);
}

// What it puts has new ids, so that each attempt at a move can be told from the others.
Status move_some(Client& client, Dice& dice) {
  PSGATE_TRY(std::size_t left, take_some(client, sport, dice.between(1, 12)));
  for (; left > 0; --left) {
    const MessageId id = client.next_id(mover);
    PSGATE_CHECK(client.put(moved, plain_message(id), {{moved, id}}, Syncpoint::yes));
  }
  return end_unit(client, dice);
}

// A queued command and a publication.
Status publish_in_branch(Client& client, Dice& dice) {
  PSGATE_CHECK(publish_one(client, dice, xa_commands, Syncpoint::yes));
  const MessageId id = client.next_id(xa_publisher);
  const Topic topic = dice.pick(topics);
  return client.publish(std::string(topic.name), plain_message(id), copies_of(id, topic), Syncpoint::yes);
}

// One XA transaction, with gets too. Some stay prepared until the crash.
Status coordinate(Client& client, Dice& dice, Coordinator& coordinator, bool may_linger) {
  PSGATE_CHECK(coordinator.start(client));
  PSGATE_CHECK(take_some(client, moved, dice.between(1, 40)));
  PSGATE_CHECK(publish_in_branch(client, dice));
  if (dice.one_in(5)) return coordinator.commit_in_one_phase(client);
  PSGATE_CHECK(coordinator.prepare(client));
  if (may_linger && dice.one_in(5)) return client.await_crash();
  return coordinator.finish(client, dice.one_in(6) ? Outcome::backed_out : Outcome::acknowledged);
}

}  // namespace

std::string definitions() {
  std::string script = "ALTER QMGR MAXUMSGS(1000000)\n";  // Each segment counts.
  for (const std::string& queue : {all, news, sport, moved, responses, driver_responses, non_persistent, delayed}) {
    script += fmt::format("DEFINE QLOCAL({}) MAXDEPTH(999999999)\n", queue);
  }
  return script + fmt::format("DEFINE QLOCAL({}) MAXDEPTH(999999999) MAXMSGL(256)\n", segments);
}

Status subscribe(Client& client) {
  for (const auto& [queue, dialect, pattern] : subscriptions) {
    const Message command = registration(client.next_id(driver), dialect, pattern, queue, driver_responses);
    PSGATE_CHECK(client.request(control_queue, command, {}));
  }
  return client.resume(heard, "crash/#");
}

Status Workload::leave_prepared(Client& client) {
  if (!uses_xa_) return {};
  coordinator_is_away_ = true;
  PSGATE_CHECK(coordinator_.start(client));
  PSGATE_CHECK(publish_in_branch(client, dice_));
  return coordinator_.prepare(client);
}

std::vector<Application> Workload::next_round(std::ptrdiff_t backlog) {
  // Every start loads the backlog, so an unbounded one would slow a long run to a crawl.
  const bool catching_up = backlog > 1'000;
  std::vector<Application> applications;
  for (std::uint32_t source = 1; source <= (catching_up ? 1 : publishers); ++source) {
    applications.push_back(
        {[source, dice = dice_.fork()](Client& client) mutable { return publish(client, dice, source); }});
  }
  using gateway::client::Level;
  if (!catching_up) {
    applications.push_back(
        {[dice = dice_.fork()](Client& client) mutable { return publish_on_topics(client, dice); }, Level::v7});
    applications.push_back(
        {[dice = dice_.fork()](Client& client) mutable { return send_in_parts_or_late(client, dice); }, Level::v7});
  }
  if (!rests(heard) || catching_up) {
    applications.push_back(
        {[dice = dice_.fork()](Client& client) mutable { return listen(client, dice); }, Level::shared});
  }
  if (uses_xa_ && !std::exchange(coordinator_is_away_, false) && (!rests(moved) || catching_up)) {
    applications.push_back({[this, catching_up, dice = dice_.fork()](Client& client) mutable {
                              return coordinate(client, dice, coordinator_, !catching_up);
                            },
                            Level::v7});
  }
  for (const std::string& queue : {all, news, sport, moved, responses, segments, delayed}) {
    if ((queue == moved && uses_xa_) || (rests(queue) && !catching_up)) continue;
    applications.push_back({[queue, dice = dice_.fork()](Client& client) mutable {
      return queue == sport ? move_some(client, dice) : read(client, dice, queue);
    }});
  }
  return applications;
}

bool Workload::rests(const std::string& queue) {
  std::size_t& left = rounds_of_rest_[queue];
  if (left == 0 && dice_.one_in(20)) left = dice_.between(1, 15);
  if (left == 0) return false;
  --left;
  return true;
}

Status Workload::drain(Client& client) {
  PSGATE_CHECK(coordinator_.recover(client));
  PSGATE_CHECK(client.xa().close());
  // A stream's commands run in order, so the response to this one comes after all their deliveries.
  const MessageId id = client.next_id(driver);
  const Topic& topic = topics[0];
  PSGATE_CHECK(
      client.request(stream, publication(id, Dialect::rfh2, topic.name, driver_responses), copies_of(id, topic)));

  // Likewise this comes after every other delayed message.
  const Copy last{delayed, client.next_id(driver)};
  PSGATE_CHECK(client.put_delayed(delayed, last.message, Syncpoint::no));
  while (!client.has_got(last)) PSGATE_CHECK(client.get(delayed, Syncpoint::yes, Wait::yes));
  PSGATE_CHECK(client.commit());

  PSGATE_CHECK(client.resume(heard, "crash/#"));
  for (const std::string& queue :
       {all, heard, news, sport, moved, responses, segments, delayed, non_persistent, dead_letters}) {
    for (bool found = true; found;) {
      PSGATE_TRY(found, client.get(queue, Syncpoint::yes, Wait::no));
    }
    PSGATE_CHECK(client.commit());
  }
  return client.check_empty(segments);
}

}  // namespace psgate::tests::crash
