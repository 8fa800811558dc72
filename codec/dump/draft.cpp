#include "codec/dump/draft.hpp"

#include <utility>

#include "codec/dump/digit_codes.hpp"
#include "codec/dump/signs.hpp"
#include "codec/dump/structure.hpp"

namespace psgate::codec::dump {
namespace {

// Nothing in these says where the message ends, so its body may stand apart from its headers.
constexpr auto forms_without_an_end =
    std::to_array<std::string_view>({Hex::form, Base64::form, "byte string", "escaped string", "byte array"});

std::string placed(std::size_t line, std::string_view text) {
  return line == 0 ? std::string(text) : fmt::format("line {}: {}", line, text);
}

void split_off_md(Draft& draft) {
  DumpedMessage& message = draft.message;
  if (!draft.may_start_with_md || message.md || message.format || !md_coding(message.data)) return;
  const std::size_t size = read_md(message.data, draft);
  message.data.erase(0, size);
  if (message.declared_size) *message.declared_size -= std::min(size, *message.declared_size);
  if (size > 0) message.encoding = message.ccsid = std::nullopt;
}

}  // namespace

bool Draft::admit(std::uint64_t size, std::size_t line) {
  if (size <= max_size_) return true;
  fail(line, fmt::format("the message is longer than the limit of {} bytes", max_size_));
  return false;
}

void Draft::fail(std::size_t line, std::string_view why) {
  if (!std::exchange(failed_, true)) message.fault = placed(line, why);
}

void Draft::warn(std::size_t line, std::string_view what) {
  constexpr std::size_t most_warnings = 20;
  if (message.warnings.size() < most_warnings) message.warnings.push_back(placed(line, what));
}

void Draft::add_property(std::string_view name, std::string_view value, std::size_t line) {
  properties_size_ += sizeof(NameValue) + name.size() + value.size();
  if (!failed_ && admit(properties_size_, line)) message.properties.push_back({std::string(name), std::string(value)});
}

void Sink::deliver(Draft& draft) {
  if (std::exchange(draft.delivered, true) || !wants_more_) return;
  if (std::ranges::count(forms_without_an_end, draft.message.form) > 0) {
    lacks_body_ = lacks_body_ || reach_of(draft.message.data) == Reach::end_of_headers;
  }
  split_off_md(draft);
  for (const std::string& text : std::exchange(remarks_, {})) draft.warn(0, text);
  has_failed_ = has_failed_ || draft.failed();
  wants_more_ = visit_(std::exchange(draft.message, {}));
}

void Sink::pass_over(std::string_view text, std::size_t first_line) {
  if (has_failed_ || unread_part_) return;
  if (const auto sign = find_part_of_dump(text)) {
    unread_part_ = placed(first_line + sign->line - 1, "this looks like part of a dump, but " + sign->obstacle +
                                                           "; mend it, or give it a file of its own");
  } else if (const auto line = unread_body_ ? std::nullopt : find_labelled_body(text)) {
    unread_body_ = placed(first_line + *line - 1,
                          "this may be the body of a message that was read without one; join it to the headers");
  }
}

void Sink::finish() {
  const auto& unread = lacks_body_ && !unread_part_ ? unread_body_ : unread_part_;
  // After a fault, the rest of that message is passed over on purpose.
  if (has_failed_ || !unread) return;
  Draft rest = start("raw", 0);
  rest.fail(0, *unread);
  deliver(rest);
}

}  // namespace psgate::codec::dump
