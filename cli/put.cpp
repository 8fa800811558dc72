#include "cli/files.hpp"
#include "cli/scratch_folder.hpp"
#include "codec/chain.hpp"
#include "codec/reader.hpp"

namespace psgate::cli {
namespace {

// Holds the messages once they have been checked, since a pipe cannot be read twice and a dump may outgrow memory.
class Spool {
 public:
  struct Item {
    std::string origin;
    codec::Md md;
    codec::Bytes data;
  };

  Spool() : file_(folder_.path / "spool", std::ios::binary | std::ios::in | std::ios::out | std::ios::trunc) {
    std::filesystem::remove_all(folder_.path);  // So that nothing is left behind, however the command ends.
  }

  void add(const Item& item) {
    for (const std::string& part : {item.origin, require(codec::write(item.md, {}))}) write(part);
    write(item.data);
    ++size_;
  }

  void rewind() {
    check(file_.flush());
    check(file_.seekg(0));
  }

  [[nodiscard]] Item next() {
    Item item{.origin = read()};
    const codec::Bytes md = read();
    codec::Reader reader(md, {});
    item.md = require(codec::read<codec::Md>(reader));
    item.data = read();
    return item;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  static void check(const std::ios& stream) {
    if (!stream) throw std::runtime_error("cannot keep the messages in a temporary file; see TMPDIR");
  }

  void write(std::string_view part) { check(file_ << part.size() << ' ' << part); }

  std::string read() {
    std::size_t size = 0;
    check((file_ >> size).ignore());
    std::string part(size, '\0');
    check(file_.read(part.data(), std::ssize(part)));
    return part;
  }

  ScratchFolder folder_;
  std::fstream file_;
  std::size_t size_ = 0;
};

class Putter {
 public:
  explicit Putter(const PutOptions& options)
      : connection_(connect(options.connection, "psgate put")),
        queue_(require(connection_->open_queue({.object_name = options.queue},
                                               codec::channel::open_options::output | set_all_context))),
        committed_(options.skip) {}

  // One unit of work holds all, unless the queue manager says that it is full.
  void put(const Spool::Item& item) {
    const bool has_context = item.md.put != codec::PutContext() || item.md.identity != codec::IdentityContext();
    const std::int32_t options = codec::channel::put_options::syncpoint | (has_context ? set_all_context : 0);
    auto sent = connection_->put(queue_, item.md, item.data, options);
    if (!sent && sent.error().reason == codec::Reason::syncpoint_limit_reached && uncommitted_ > 0) {
      commit();
      sent = connection_->put(queue_, item.md, item.data, options);
    }
    if (!sent) {
      // The reason code alone does not say where a header is at fault.
      const auto sound = codec::check_headers({item.md.next, item.data});
      const bool explains = !sound && sound.error().reason == sent.error().reason;
      throw std::runtime_error(fmt::format("{}: {}", item.origin, describe(explains ? sound.error() : sent.error())));
    }
    ++uncommitted_;
  }

  void finish() {
    commit();
    std::ignore = connection_->disconnect();
  }

  [[nodiscard]] std::string how_far(std::size_t skipped) const {
    std::string certain = committed_ == skipped
                              ? "nothing was put"
                              : fmt::format("messages {} to {} were put, and --skip {} goes on from there", skipped + 1,
                                            committed_, committed_);
    if (!is_in_doubt_) return certain;
    return fmt::format("messages {} to {} may have been put, so check the queue's depth; before those, {}",
                       committed_ + 1, committed_ + uncommitted_, certain);
  }

 private:
  static constexpr std::int32_t set_all_context = codec::channel::common_options::set_all_context;

  void commit() {
    const codec::Status committed = connection_->commit();
    is_in_doubt_ = !committed && committed.error().reason == codec::Reason::connection_broken;
    require(committed);
    committed_ += std::exchange(uncommitted_, 0);
  }

  std::unique_ptr<gateway::client::Connection> connection_;
  gateway::client::Queue queue_;
  std::size_t committed_, uncommitted_ = 0;
  bool is_in_doubt_ = false;
};

}  // namespace

void put(const PutOptions& options) {
  Putter putter(options);
  Spool spool;
  try {
    std::size_t seen = 0;
    for_each_whole_message(options.input,
                           [&](const Origin& origin, codec::DumpedMessage message, const codec::Label& label) {
                             codec::Md md = message.md.value_or(codec::Md());
                             md.next = label;
                             if (++seen > options.skip)
                               spool.add({origin.to_string(), std::move(md), std::move(message.data)});
                           });
    if (seen < options.skip) throw std::runtime_error(fmt::format("there are only {} message(s) to skip", seen));
    spool.rewind();
    for (std::size_t count = 0; count < spool.size(); ++count) putter.put(spool.next());
    putter.finish();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}; {}", error.what(), putter.how_far(options.skip)));
  }
  note(options.queue, fmt::format("put {} message(s)", spool.size()));
}

}  // namespace psgate::cli
