#include "gateway/migration/feed.hpp"

#include <sodium.h>

namespace psgate::gateway::migration {
namespace {

class Hasher {
 public:
  Hasher() {
    [[maybe_unused]] static const int chosen_for_this_processor = sodium_init();
    crypto_generichash_init(&state_, nullptr, 0, sizeof(Fingerprint));
  }

  Hasher& add(codec::ByteView bytes) {
    crypto_generichash_update(&state_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    return *this;
  }

  [[nodiscard]] Fingerprint finish() {
    Fingerprint fingerprint{};
    crypto_generichash_final(&state_, fingerprint.data(), fingerprint.size());
    return fingerprint;
  }

 private:
  crypto_generichash_state state_{};
};

// The message has arrived once already, and its sender has had that report.
void forget_arrival_report(codec::Md& md) { md.report &= ~(7 * codec::report_options::coa); }

}  // namespace

Fingerprint fingerprint_of(codec::ByteView bytes) { return Hasher().add(bytes).finish(); }

Fingerprint fingerprint_of(const Message& message) {
  const codec::Md& md = message.md;
  const codec::Grouping& group = md.grouping;
  using codec::view_of;
  std::string fields;
  for (const std::int32_t number : {md.report, md.msg_type, md.expiry == codec::unlimited ? 0 : 1, md.feedback,
                                    md.next.coding.encoding, md.next.coding.ccsid, md.priority, md.persistence,
                                    md.put.appl_type, group.msg_seq_number, group.offset, group.msg_flags}) {
    fields.append(std::to_string(number)) += '\0';
  }
  // A put fills in a blank ReplyToQMgr, which means nothing without a queue.
  for (const codec::ByteView text : std::initializer_list<codec::ByteView>{
           view_of(md.msg_id), view_of(md.correl_id), view_of(group.group_id), view_of(md.identity.accounting_token),
           md.next.format, md.reply_to_q, md.reply_to_q.empty() ? codec::ByteView() : md.reply_to_q_mgr,
           md.identity.user_identifier, md.identity.appl_identity_data, md.put.appl_name, md.put.date, md.put.time,
           md.appl_origin_data}) {
    fields.append(text) += '\0';
  }
  return Hasher().add(fields).add(message.data).finish();
}

Feed::Feed(Source* source, std::string queue) : ended_(source == nullptr) {
  if (ended_) return;
  reader_ = std::jthread(
      [this, source, queue = std::move(queue)](const std::stop_token& stop) { read(*source, queue, stop); });
}

const Item* Feed::peek() {
  if (taken_ < at_hand_.size()) return &at_hand_[taken_];
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return ended_ || !ready_.empty(); });
  if (ready_.empty()) return nullptr;
  at_hand_ = std::move(ready_.front().items);
  taken_ = 0;
  ready_bytes_ -= ready_.front().bytes;
  ready_.pop_front();
  changed_.notify_all();
  return &at_hand_.front();
}

void Feed::read(Source& source, const std::string& queue, const std::stop_token& stop) {
  constexpr std::size_t parcel_bytes = std::size_t{128} << 10, most_ready_bytes = std::size_t{8} << 20;
  Parcel parcel;
  const auto hand_over = [&] {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [this] { return ready_bytes_ < most_ready_bytes; })) return;
    ready_bytes_ += parcel.bytes;
    ready_.push_back(std::exchange(parcel, {}));
    changed_.notify_all();
  };
  Status status = source.read_queue(queue, [&](Message message) {
    forget_arrival_report(message.md);
    message.md.version = 2;
    parcel.bytes += sizeof(Item) + message.data.size();
    const Fingerprint fingerprint = fingerprint_of(message);
    parcel.items.push_back({std::move(message), fingerprint});
    if (parcel.bytes >= parcel_bytes) hand_over();
    return !stop.stop_requested();
  });
  if (!parcel.items.empty()) hand_over();
  const std::scoped_lock lock(mutex_);
  status_ = std::move(status);
  ended_ = true;
  changed_.notify_all();
}

}  // namespace psgate::gateway::migration
