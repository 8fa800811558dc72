// What a unit of work is made of. A step is plain data: it says what has been done, and what is left to a commit.
#pragma once

#include <variant>

#include "broker/pubsub/publishers.hpp"
#include "broker/pubsub/subscriptions.hpp"

namespace psgate::broker {
namespace steps {

// Keeps the place of one that has been undone.
struct Cancelled {};

struct Put {
  QueuePtr queue;
  Entry entry;
  std::shared_ptr<const Content> content;  // For a shared queue, whose bodies are never written ahead.
};

struct Take {
  QueuePtr queue;
  Entry entry;
  Position position;
  std::optional<Duration> waited;  // On the queue. Nothing if it has expired, or was taken before a restart.
};

// A handle has moved on in a group: see Queue::group_cursors.
struct MoveInGroup {
  QueuePtr queue;
  Marks::Owner handle;
  std::optional<GroupPlace> from;
};

struct Retain {
  Entry entry;
  bool is_from_elsewhere;
  std::size_t weight;  // Set aside for it, towards the limit.
};

struct ForgetRetained {
  std::string topic;
};

struct DeleteRetained {
  std::vector<std::uint64_t> sequences;
};

// These three have taken effect in memory.
struct AddSubscription {
  std::uint64_t number;
  std::string record;  // For the store; empty unless it is durable.
};

struct DropSubscription {
  std::shared_ptr<const Subscription> subscription;
};

struct CreateQueue {
  QueuePtr queue;
};

struct RetireQueue {
  QueuePtr queue;
};

struct ListStream {
  std::string name;
};

// A subscriber has missed a publication, which is logged only if the publication takes place.
struct Undelivered {
  std::string queue;
  bool dead_lettered;
  Reason reason;
  std::string detail;
};

// For Broker::on_publication(), while that has a listener.
struct Show {
  Entry publication;
};

}  // namespace steps

using Step =
    std::variant<steps::Cancelled, steps::Put, steps::Take, steps::MoveInGroup, steps::Retain, steps::ForgetRetained,
                 steps::DeleteRetained, steps::AddSubscription, steps::DropSubscription, steps::CreateQueue,
                 steps::RetireQueue, steps::ListStream, steps::Undelivered, steps::Show, PublisherChanges>;

}  // namespace psgate::broker
