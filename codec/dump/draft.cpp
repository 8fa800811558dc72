#include "codec/dump/draft.hpp"

#include <utility>

namespace psgate::codec::dump {
namespace {

std::string placed(std::size_t line, std::string_view text) {
  return line == 0 ? std::string(text) : fmt::format("line {}: {}", line, text);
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
  if (!std::exchange(draft.delivered, true) && wants_more_) wants_more_ = visit_(std::exchange(draft.message, {}));
}

}  // namespace psgate::codec::dump
