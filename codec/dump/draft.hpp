#pragma once

#include "codec/dump/dump.hpp"

namespace psgate::codec::dump {

// A message while it is being read. The first fault sticks, and nothing is added after it.
class Draft {
 public:
  Draft(std::string_view form, std::size_t line, std::size_t max_size) : max_size_(max_size) {
    message.form = form;
    message.line = line;
  }

  void append(ByteView bytes, std::size_t line) {
    if (!failed() && admit(message.data.size() + bytes.size(), line)) message.data += bytes;
  }
  // Fails the message if it may not grow to this size.
  bool admit(std::uint64_t size, std::size_t line);
  void fail(std::size_t line, std::string_view why);
  void warn(std::size_t line, std::string_view what);
  void add_property(std::string_view name, std::string_view value, std::size_t line);

  [[nodiscard]] bool failed() const { return failed_; }

  DumpedMessage message;
  bool delivered = false;
  bool may_start_with_md = true;

 private:
  std::size_t max_size_;
  std::size_t properties_size_ = 0;
  bool failed_ = false;
};

// Where the readers' messages go.
class Sink {
 public:
  Sink(const std::function<bool(DumpedMessage)>& visit, const DumpOptions& options)
      : visit_(visit), max_size_(options.max_message_size) {}

  [[nodiscard]] Draft start(std::string_view form, std::size_t line) const { return {form, line, max_size_}; }
  // Only the first call for a draft counts, so a reader can report a fault at once and then skip to the message's end.
  void deliver(Draft& draft);

  // For text that a reader takes for no part of the dump. If it looks like a part, finish() reports it.
  void pass_over(std::string_view text, std::size_t first_line);
  void finish();
  // A warning for the next message.
  void remark(std::string text) { remarks_.push_back(std::move(text)); }

  [[nodiscard]] bool wants_more() const { return wants_more_; }
  [[nodiscard]] std::size_t max_size() const { return max_size_; }

 private:
  const std::function<bool(DumpedMessage)>& visit_;
  std::size_t max_size_;
  bool wants_more_ = true, has_failed_ = false, lacks_body_ = false;
  std::vector<std::string> remarks_;
  std::optional<std::string> unread_part_, unread_body_;
};

}  // namespace psgate::codec::dump
