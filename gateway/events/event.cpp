#include "gateway/events/event.hpp"

#include <algorithm>

#include "gateway/events/ids.hpp"

namespace psgate::gateway::events {

Parameters& Parameters::add(std::int32_t id, std::int64_t number) {
  all.push_back(codec::PcfParameter::of(id, static_cast<std::int32_t>(std::min<std::int64_t>(number, INT32_MAX))));
  return *this;
}

Parameters& Parameters::add(Qualifier qualifier) {
  return add(ids::reason_qualifier, static_cast<std::int64_t>(qualifier));
}

Parameters& Parameters::add(std::int32_t id, std::string_view text, std::size_t width) {
  constexpr std::size_t longest = 32768;  // Of MQSC, and more than any name or topic has.
  std::string padded(text.substr(0, longest));
  padded.resize(std::max(width, padded.size()), ' ');
  all.push_back(codec::PcfParameter::of(id, std::move(padded), codec::ccsids::utf8));
  return *this;
}

Parameters& Parameters::add_if_known(std::int32_t id, std::string_view text, std::size_t width) {
  return text.empty() ? *this : add(id, text, width);
}

codec::Pcf Event::as_pcf() && {
  constexpr auto event_type = static_cast<codec::PcfType>(7);
  const bool is_command = category == Category::command;
  const std::int32_t version = category == Category::configuration ? 2 : 1;
  return {{.type = event_type,
           .version = is_command ? 3 : version,
           .command = static_cast<std::int32_t>(category),
           .msg_seq_number = part == Part::after ? 2 : 1,
           .control = part == Part::before ? 0 : 1,
           // MQ's manual has a warning for a command event too, but a real one has none.
           .comp_code = is_command ? codec::Completion::ok : codec::Completion::warning,
           .reason_code = reason},
          std::move(all)};
}

}  // namespace psgate::gateway::events
