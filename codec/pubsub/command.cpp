#include "codec/pubsub/command.hpp"

#include "codec/label.hpp"
#include "codec/pubsub/parameters.hpp"

namespace psgate::codec {
namespace {

constexpr std::size_t longest_text = 10240;
constexpr std::size_t longest_identity = 128;

bool is_special(char character) { return character == '*' || character == '?' || character == '%'; }

std::int32_t allowed_reg_options(Verb verb) {
  using namespace reg_options;
  switch (verb) {
    case Verb::reg_sub:
      return (2 * locked - 1) & ~(direct_requests | dereg_all | leave_only | locked);
    case Verb::dereg_sub:
      return correl_as_id | dereg_all | full_response | leave_only | variable_user_id;
    case Verb::req_update:
      return correl_as_id | variable_user_id;
    case Verb::publish:
    case Verb::reg_pub:
      return correl_as_id | anonymous | direct_requests | local;
    case Verb::dereg_pub:
      return correl_as_id | dereg_all;
    case Verb::delete_pub:
      break;
  }
  return 0;
}

Checked<void> check_options(const Command& command) {
  using namespace reg_options;
  const auto bad = [&](std::string detail) {
    return fail_on(Param::reg_options, command.reg_options, Reason::reg_options_error, std::move(detail));
  };
  const auto words = [](std::int32_t bits) { return describe_options(Param::reg_options, bits); };
  if (const auto excess = command.reg_options & ~allowed_reg_options(command.verb)) {
    return bad(fmt::format("{} does not take {}", word_of(command.verb), words(excess)));
  }
  for (const std::int32_t rivals :
       {any_persistence, any_join, anonymous | direct_requests, dereg_all | full_response}) {
    const std::int32_t chosen = command.reg_options & rivals;
    if ((chosen & (chosen - 1)) != 0) {
      return bad(fmt::format("{} exclude each other", words(chosen)));
    }
  }
  if (command.has(full_response) && command.topics.size() > 1) return bad("FullResp describes one topic only");
  // <psc> may narrow DeregAll by a topic.
  if (command.has(dereg_all) && !command.topics.empty() && command.wildcards == Wildcards::characters) {
    return bad("DeregAll and a topic exclude each other");
  }
  if (const auto excess = command.pub_options & ~(pub_options::is_retained - 1)) {
    return fail_on(Param::pub_options, command.pub_options, Reason::pub_options_error,
                   fmt::format("a publisher cannot set {}", describe_options(Param::pub_options, excess)));
  }
  if ((command.del_options & ~del_options::local) != 0) {
    return fail_on(Param::del_options, command.del_options, Reason::del_options_error, "Local is the only option");
  }
  return {};
}

bool has_wildcard_level(std::string_view topic) {
  if (topic.find('#') == std::string_view::npos && topic.find('+') == std::string_view::npos) return false;
  const std::string enclosed = fmt::format("/{}/", topic);
  return enclosed.find("/#/") != std::string::npos || enclosed.find("/+/") != std::string::npos;
}

auto bad_topic(std::string_view topic, std::string_view why) {
  return fail_on(Param::topic, std::string(topic), Reason::topic_error, fmt::format("topic {} {}", quoted(topic), why));
}

// Returns the plain characters, which make a topic if `wildcards_allowed` is false.
Checked<std::string> read_escapes(std::string_view spelling, bool wildcards_allowed) {
  if (!has_special_character(spelling)) return std::string(spelling);
  std::string plain;
  for (std::size_t at = 0; at < spelling.size(); ++at) {
    if (spelling[at] == '%') {
      ++at;
      if (at == spelling.size() || !is_special(spelling[at])) {
        return bad_topic(spelling, "has a % that escapes nothing; write a plain one as %%");
      }
    } else if (!wildcards_allowed && (spelling[at] == '*' || spelling[at] == '?')) {
      return bad_topic(spelling, "has a wildcard, which a publisher cannot use; write plain ones as %* and %?");
    }
    plain += spelling[at];
  }
  return plain;
}

Checked<void> check_topics(const Command& command) {
  const bool may_go_by_name = command.verb == Verb::dereg_sub || command.verb == Verb::req_update;
  if (command.topics.empty() && !command.has(reg_options::dereg_all) && !(may_go_by_name && command.sub_name)) {
    return fail_on(Param::topic, {}, Reason::rfh_parm_missing, fmt::format("{} needs a topic", word_of(command.verb)));
  }
  if (command.topics.size() > 1 && command.verb == Verb::req_update) {
    return fail_on(Param::topic, {}, Reason::rfh_duplicate_parm, "ReqUpdate takes one topic");
  }
  for (const std::string& topic : command.topics) {
    if (topic.empty()) return bad_topic(topic, "is empty");
    if (topic.size() > longest_text) return bad_topic(topic, fmt::format("is longer than {} bytes", longest_text));
    if (!ccsid::is_valid_utf8(topic)) return bad_topic(topic, "is not valid UTF-8; check the message's CodedCharSetId");
    if (command.wildcards == Wildcards::characters && command.takes_patterns()) PSGATE_CHECK(read_escapes(topic, true));
    if (command.wildcards == Wildcards::levels && !command.takes_patterns() && has_wildcard_level(topic)) {
      return bad_topic(topic, "has a wildcard, which a publisher cannot use");
    }
  }
  return {};
}

Checked<void> check_length(Param parameter, const std::optional<std::string>& value, std::size_t longest,
                           Reason reason) {
  if (!value || (value->size() <= longest && ccsid::is_valid_utf8(*value))) return {};
  return fail_on(parameter, {}, reason, fmt::format("{} is not text of at most {} bytes", quoted(*value), longest));
}

Checked<void> check_names(const Command& command) {
  if (command.sub_identities.size() > 1) {
    return fail_on(Param::sub_identity, {}, Reason::rfh_duplicate_parm, "a command has one SubIdentity");
  }
  const bool has_names = !command.sub_identities.empty() || command.sub_name || command.sub_user_data ||
                         command.sub_point || command.filter;
  if (!has_names && !command.has(reg_options::any_join | reg_options::leave_only | reg_options::add_name)) return {};
  const auto identity = command.sub_identities.empty() ? std::nullopt : std::optional(command.sub_identities.front());
  PSGATE_CHECK(check_length(Param::sub_identity, identity, longest_identity, Reason::sub_identity_error));
  PSGATE_CHECK(check_length(Param::sub_name, command.sub_name, longest_text, Reason::sub_name_error));
  PSGATE_CHECK(check_length(Param::sub_user_data, command.sub_user_data, longest_text, Reason::rfh_parm_error));
  PSGATE_CHECK(check_length(Param::sub_point, command.sub_point, longest_identity, Reason::subscription_point_err));
  PSGATE_CHECK(check_length(Param::filter, command.filter, longest_text, Reason::filter_error));

  if (command.has(reg_options::any_join | reg_options::leave_only) && identity.value_or("").empty()) {
    return fail_on(Param::sub_identity, {}, Reason::sub_identity_error, "joining and leaving need a SubIdentity");
  }
  const auto bad_name = [&](std::string detail) {
    return fail_on(Param::sub_name, command.sub_name, Reason::sub_name_error, std::move(detail));
  };
  if (!command.sub_name)
    return command.has(reg_options::add_name) ? bad_name("AddName needs a SubName") : Checked<void>();
  if (command.sub_name->empty()) return bad_name("SubName is empty");
  if (command.sub_name->starts_with("MQ")) return bad_name("names that start with MQ are reserved");
  if (command.topics.size() > 1) return bad_name("a named subscription has one topic");
  return {};
}

}  // namespace

tl::unexpected<Problem> fail_on(Param parameter, std::optional<Value> value, Reason reason, std::string detail) {
  Problem problem(Error{reason, std::move(detail)});
  problem.parameter = parameter;
  problem.value = std::move(value);
  return tl::make_unexpected(std::move(problem));
}

Checked<void> check_rules(const Command& command) {
  const Parameter* misplaced = nullptr;
  visit_items(command, Dialect::rfh2, [&](const Parameter& given, const ValueView& /*value*/) {
    if (!misplaced && !given.allowed_on(command.verb)) misplaced = &given;
  });
  if (misplaced) {
    return fail_on(misplaced->id, {}, Reason::rfh_parm_error,
                   fmt::format("{} does not take {}", word_of(command.verb), misplaced->display_name()));
  }
  PSGATE_CHECK(check_options(command));
  PSGATE_CHECK(check_topics(command));
  return check_names(command);
}

std::string escape_topic(std::string_view topic) {
  if (!has_special_character(topic)) return std::string(topic);
  std::string spelling;
  for (const char character : topic) {
    if (is_special(character)) spelling += '%';
    spelling += character;
  }
  return spelling;
}

[[gnu::noinline]] Checked<std::string> unescape_topic(std::string_view spelling) {
  return read_escapes(spelling, false);
}

}  // namespace psgate::codec
