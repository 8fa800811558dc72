#include "gateway/migration/loader.hpp"

#include <sstream>

namespace psgate::gateway::migration {
namespace {

constexpr std::int32_t copying = client::wire::put_options::syncpoint | client::wire::common_options::set_all_context;

class Load {
 public:
  Load(const Loader& loader, client::Queue queue, Tally& copied)
      : loader_(loader), connection_(loader.connection), queue_(std::move(queue)), copied_(copied) {}

  Status run(Feed& feed) {
    constexpr std::size_t most_messages = 2000, most_bytes = std::size_t{4} << 20, for_the_record = 2;
    const std::size_t most =
        std::min(most_messages, std::max(loader_.max_uncommitted, for_the_record + 1) - for_the_record);
    const bool can_post = connection_.channel().is_v7();
    while (feed.peek() != nullptr) {
      batch_.clear();
      for (std::size_t bytes = 0; batch_.size() < most && bytes < most_bytes && feed.peek() != nullptr;) {
        bytes += batch_.emplace_back(feed.take()).message.data.size();
        if (can_post) PSGATE_CHECK(post(batch_.back().message));
      }
      PSGATE_TRY(const bool is_put, can_post ? settle_posts() : false);
      PSGATE_CHECK(is_put ? commit(batch_) : put_singly());
    }
    return feed.status();
  }

 private:
  // With MQPMO_ASYNC_RESPONSE, so that no put waits for the one before it.
  Status post(const Message& message) {
    constexpr std::size_t worth_sending = std::size_t{60} << 10, structures = 600;
    const client::wire::PutCall call{.md = message.md,
                                     .pmo = {.options = copying | client::wire::put_options::async_response},
                                     .length = static_cast<std::int32_t>(message.data.size())};
    PSGATE_CHECK(connection_.channel().post(queue_.handle, call, message.data));
    unsent_ += structures + message.data.size();
    if (unsent_ < worth_sending) return {};
    unsent_ = 0;
    connection_.pump([] { return true; });
    return connection_.channel().status();
  }

  // False if any has failed. All are then backed out.
  Result<bool> settle_posts() {
    PSGATE_TRY(const auto answer, connection_.call(0, client::wire::StatCall()));
    const client::wire::Sts& posts = answer.call.sts;
    if (!answer.failed() && std::cmp_equal(posts.successes + posts.warnings, batch_.size())) return true;
    return connection_.back_out().map([] { return false; });
  }

  // Slowly, to find the message at fault.
  Status put_singly() {
    std::span<const Item> uncommitted = batch_;
    for (std::size_t put = 0; put < uncommitted.size();) {
      const Message& message = uncommitted[put].message;
      const auto sent = connection_.put(queue_, message.md, message.data, copying);
      if (sent) {
        ++put;
        continue;
      }
      PSGATE_CHECK(commit(uncommitted.first(put)));
      uncommitted = uncommitted.subspan(std::exchange(put, 0));
      PSGATE_TRY(const bool may_fit, loader_.make_room(sent.error().reason));
      if (may_fit) continue;
      return fail(sent.error().reason, "the target refused message {}, with MsgId {}; those before it are copied",
                  copied_.count + 1, codec::to_hex(codec::view_of(message.md.msg_id)));
    }
    return commit(uncommitted);
  }

  Status commit(std::span<const Item> items) {
    Tally tally = copied_;
    for (const Item& item : items) tally.add(item);
    PSGATE_CHECK(
        loader_.journal.commit(loader_.key, fmt::format("{} {} {}", tally.count, tally.lasting, tally.first_expiry)));
    copied_ = tally;
    loader_.progress(copied_.count);
    return {};
  }

  const Loader& loader_;
  client::Connection& connection_;
  client::Queue queue_;
  Tally& copied_;
  std::vector<Item> batch_;
  std::size_t unsent_ = 0;
};

}  // namespace

bool bears_out(const std::optional<std::string>& record, const Tally& present) {
  Tally given;
  std::istringstream(record.value_or("")) >> given.count >> given.lasting >> given.first_expiry;
  return present.lasting >= given.lasting && (present.count >= given.count || given.first_expiry <= std::time(nullptr));
}

Status Loader::load(Feed& feed, Tally& copied) const {
  using namespace client::wire;
  PSGATE_TRY(const client::Queue opened,
             connection.open_queue({.object_name = queue}, open_options::output | common_options::set_all_context));
  const Status loaded = Load(*this, opened, copied).run(feed);
  const Status closed = (loaded ? Status() : connection.back_out()).and_then([&] { return connection.close(opened); });
  return loaded ? closed : loaded;
}

}  // namespace psgate::gateway::migration
