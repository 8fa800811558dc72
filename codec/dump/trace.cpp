// Formatted MQ trace: rows behind a time, a process and a thread, with the rows of other threads between them.
#include <deque>
#include <map>

#include "codec/dump/layout.hpp"
#include "codec/dump/row_joiner.hpp"

namespace psgate::codec::dump {
namespace {

struct TraceRow {
  std::string_view thread;
  Row row;
};

// The last word like 4242.1. A time has colons, so it is never taken for one.
std::string_view thread_in(std::string_view prefix) {
  std::string_view thread;
  while (!prefix.empty()) {
    const std::string_view word = take_word(prefix);
    std::string_view rest = word;
    if (!take_while(rest, is_digit).empty() && take_prefix(rest, ".") && !take_while(rest, is_digit).empty() &&
        (rest.empty() || rest == ":")) {
      thread = word;
    }
  }
  return thread;
}

std::optional<TraceRow> parse_trace_row(std::string_view line) {
  for (std::size_t at = line.find(" 0x"); at != npos; at = line.find(" 0x", at + 1)) {
    std::string_view offset = line.substr(at + 3);
    if (take_while(offset, is_hex).size() < 4 || !offset.starts_with(':')) continue;
    auto row = parse_row(line.substr(at + 1));
    if (!row || (row->bytes.empty() && row->is_first())) break;
    return TraceRow{thread_in(line.substr(0, at)), std::move(*row)};
  }
  return std::nullopt;
}

class TraceReader {
 public:
  explicit TraceReader(Sink& sink) : sink_(sink) {}

  void read(const Line& line) {
    constexpr std::size_t longest_row = 1024;
    const auto traced = parse_trace_row(line.text.substr(0, longest_row));
    if (!traced) return sink_.pass_over(line.text, line.number);
    Buffer*& open = open_[std::string(traced->thread)];
    if (open == nullptr || traced->row.is_first()) {
      if (open != nullptr) open->closed = true;
      open = &buffers_.emplace_back(
          Buffer{std::string(traced->thread), sink_.start("trace", line.number), RowJoiner(traced->row)});
    }
    const std::size_t before = open->draft.message.data.size();
    open->rows.add(traced->row, line.number, open->draft);
    held_size_ += open->draft.message.data.size() - before;
    while (!buffers_.empty() && (buffers_.front().closed || is_crowded())) deliver_oldest();
  }

  void finish() {
    while (!buffers_.empty()) deliver_oldest();
  }

 private:
  struct Buffer {
    std::string thread;
    Draft draft;
    RowJoiner rows;
    bool closed = false;
  };

  // Nothing marks the end of a buffer, so a thread that falls silent must not hold back all the later ones.
  [[nodiscard]] bool is_crowded() const {
    constexpr std::size_t most_buffers = 1024;
    return buffers_.size() > most_buffers || held_size_ > sink_.max_size();
  }

  void deliver_oldest() {
    Buffer& oldest = buffers_.front();
    if (!oldest.closed) open_.erase(oldest.thread);
    held_size_ -= oldest.draft.message.data.size();
    oldest.rows.finish(oldest.draft);
    sink_.deliver(oldest.draft);
    buffers_.pop_front();
  }

  Sink& sink_;
  std::deque<Buffer> buffers_;  // In the order in which they started.
  std::map<std::string, Buffer*> open_;
  std::size_t held_size_ = 0;
};

std::optional<std::size_t> find_trace(std::string_view head) {
  return find_line(head, [](std::string_view line, std::string_view /*rest*/) {
    const auto traced = parse_trace_row(line);
    return traced && traced->row.bytes.size() >= 4;
  });
}

}  // namespace

const Layout trace_layout{find_trace, read_lines<TraceReader>};

}  // namespace psgate::codec::dump
