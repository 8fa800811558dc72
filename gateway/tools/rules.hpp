// What a dead-letter handler is to do with which messages.
#pragma once

#include <chrono>
#include <variant>
#include <vector>

#include "codec/headers.hpp"

namespace psgate::gateway::tools {

struct DeadLetter {
  codec::Md md;
  codec::Dlh header;
};

// A pattern keyword, and the field that it looks at. Just one of the two functions is set.
struct Field {
  std::string_view keyword;
  const std::string& (*text)(const DeadLetter&) = nullptr;
  std::size_t width = 0;
  std::int32_t (*number)(const DeadLetter&) = nullptr;
  std::string_view example;  // Of the constants that name its values.
};

// Null if there is none such.
[[nodiscard]] const Field* find_field(std::string_view keyword);

struct Condition {
  const Field* field;
  std::variant<std::int32_t, std::string> wanted;  // In text, ? is any one character, and * any number of them.
};

enum class Action { ignore, discard, retry, forward };

struct Destination {
  std::string queue, q_mgr;
};

struct Rule {
  static constexpr std::string_view dest_q = "&DESTQ", reply_q = "&REPLYQ";
  static constexpr std::string_view dest_q_mgr = "&DESTQM", reply_q_mgr = "&REPLYQM";

  [[nodiscard]] bool matches(const DeadLetter& letter) const;
  // For a retry or a forward.
  [[nodiscard]] Destination destination_of(const DeadLetter& letter) const;

  std::size_t line = 0;
  std::vector<Condition> pattern;
  Action action = Action::ignore;
  Destination forward_to;  // Each part is a name, or one of the four above.
  bool keeps_header = true;
  bool puts_as_sender = false;  // PUTAUT(CTX)
  std::int32_t attempts = 1;
};

struct Rules {
  std::string input_queue, input_q_mgr;  // Empty for the DEADQ, and for whichever answers.
  std::chrono::seconds retry_interval{60};
  std::optional<std::chrono::seconds> wait;  // For new messages, when all is done. With none, it waits for ever.
  std::vector<Rule> in_order;
};

}  // namespace psgate::gateway::tools
