// Messages as `psgate browse` writes them, a piece at a time, so that no size of message holds the broker's thread.
#include "gateway/http/queued.hpp"

namespace psgate::gateway::http {
namespace {

class Export : public std::enable_shared_from_this<Export> {
 public:
  Export(broker::Broker& broker, broker::QueueView queue, std::vector<broker::Position> positions, std::size_t offset,
         Done done)
      : broker_(broker),
        queue_(std::move(queue)),
        positions_(std::move(positions)),
        done_(std::move(done)),
        offset_(offset) {}

  void go_on() {
    if (finished_ == positions_.size() || dump_.size() >= piece_size) {
      return done_(json::object{{"dump", text(dump_)}, {"finished", finished_}, {"gone", gone_}, {"offset", offset_}});
    }
    with_message(broker_, queue_, positions_[finished_], [self = shared_from_this()](const auto& found) {
      const Status added = self->add(found);
      added ? self->go_on() : self->done_(failure_of(added));
    });
  }

 private:
  static constexpr std::size_t piece_size = 250'000;  // Whole lines of the dump.

  Status add(const Result<const broker::Entry*>& found) {
    if (!found && (offset_ > 0 || found.error().reason != Reason::no_msg_available)) return failure_of(found);
    if (!found) return ++gone_, ++finished_, Status();
    const Rendered rendered = as_shown(broker_, **found);
    const std::string piece = codec::write_dmpmqmsg(rendered.md, slice_of(rendered.message, offset_, piece_size));
    // The MQMD comes once, before the first line of bytes, and the blank line after the last.
    dump_.append(piece, offset_ == 0 ? 0 : piece.find("\nX ") + 1);
    offset_ += piece_size;
    if (offset_ < rendered.message.size()) return dump_.pop_back(), Status();
    offset_ = 0;
    ++finished_;
    return {};
  }

  broker::Broker& broker_;
  const broker::QueueView queue_;
  const std::vector<broker::Position> positions_;
  const Done done_;
  std::size_t offset_;  // In the first message that is not finished.
  std::size_t finished_ = 0, gone_ = 0;
  std::string dump_;
};

}  // namespace

Status export_messages(const Call& call, const Done& done) {
  PSGATE_TRY(const broker::QueueView queue, queue_of(call, broker::rights::browse));
  PSGATE_TRY(auto positions, positions_in(call));
  PSGATE_TRY(const std::uint64_t offset, call.number("offset", 0, INT32_MAX));
  std::make_shared<Export>(call.broker(), queue, std::move(positions), offset, done)->go_on();
  return {};
}

}  // namespace psgate::gateway::http
