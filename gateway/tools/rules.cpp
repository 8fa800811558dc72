#include "gateway/tools/rules.hpp"

#include <algorithm>

namespace psgate::gateway::tools {
namespace {

#define TEXT(member, width) [](const DeadLetter& letter) -> const std::string& { return letter.member; }, width
#define NUMBER(member, example) \
  nullptr, 0, [](const DeadLetter& letter) { return static_cast<std::int32_t>(letter.member); }, example

constexpr Field fields[] = {
    {"APPLIDAT", TEXT(md.identity.appl_identity_data, 32)},
    {"APPLNAME", TEXT(md.put.appl_name, 28)},
    {"APPLTYPE", NUMBER(md.put.appl_type, "MQAT_UNIX")},
    {"DESTQ", TEXT(header.dest_q_name, 48)},
    {"DESTQM", TEXT(header.dest_q_mgr_name, 48)},
    {"FEEDBACK", NUMBER(md.feedback, "MQFB_COA")},
    {"FORMAT", TEXT(header.next.format, 8)},  // The sender's. The MQMD's own is always MQDEAD.
    {"MSGTYPE", NUMBER(md.msg_type, "MQMT_REQUEST")},
    {"PERSIST", NUMBER(md.persistence, "MQPER_PERSISTENT")},
    {"REASON", NUMBER(header.cause, "MQRC_Q_FULL")},
    {"REPLYQ", TEXT(md.reply_to_q, 48)},
    {"REPLYQM", TEXT(md.reply_to_q_mgr, 48)},
    {"USERID", TEXT(md.identity.user_identifier, 12)},
};

#undef TEXT
#undef NUMBER

std::string_view after_first_character(std::string_view text) {
  const auto* next = std::find_if(text.begin() + 1, text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
  return {next, text.end()};
}

// Only the last * is ever tried again, so the time is at most the product of the lengths.
bool fits_wildcards(std::string_view pattern, std::string_view text) {
  std::optional<std::pair<std::string_view, std::string_view>> at_star;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      at_star = {pattern, text};
    } else if (pattern.starts_with('?') || pattern.starts_with(text.front())) {
      text = pattern.starts_with('?') ? after_first_character(text) : text.substr(1);
      pattern.remove_prefix(1);
    } else if (at_star) {
      at_star->second = after_first_character(at_star->second);
      std::tie(pattern, text) = *at_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace

const Field* find_field(std::string_view keyword) {
  const Field* found = std::ranges::find(fields, keyword, &Field::keyword);
  return found != std::end(fields) ? found : nullptr;
}

bool Rule::matches(const DeadLetter& letter) const {
  return std::ranges::all_of(pattern, [&](const Condition& condition) {
    const auto* text = std::get_if<std::string>(&condition.wanted);
    return text != nullptr ? fits_wildcards(*text, condition.field->text(letter))
                           : std::get<std::int32_t>(condition.wanted) == condition.field->number(letter);
  });
}

Destination Rule::destination_of(const DeadLetter& letter) const {
  if (action == Action::retry) return {letter.header.dest_q_name, letter.header.dest_q_mgr_name};
  Destination to = forward_to;
  if (forward_to.queue == dest_q) to.queue = letter.header.dest_q_name;
  if (forward_to.queue == reply_q) to.queue = letter.md.reply_to_q;
  if (forward_to.q_mgr == dest_q_mgr) to.q_mgr = letter.header.dest_q_mgr_name;
  if (forward_to.q_mgr == reply_q_mgr) to.q_mgr = letter.md.reply_to_q_mgr;
  return to;
}

}  // namespace psgate::gateway::tools
