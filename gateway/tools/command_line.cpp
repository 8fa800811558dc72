#include "gateway/tools/command_line.hpp"

#include "codec/text.hpp"

namespace psgate::gateway::tools {
namespace {

class WordReader {
 public:
  WordReader(std::string_view attribute, std::string_view text) : attribute_(attribute), rest_(text) {}

  codec::Status add_to(CommandLine& command) {
    while (skip_blanks(), !rest_.empty()) {
      if (std::optional<Redirection> redirection = take_operator()) {
        skip_blanks();
        PSGATE_TRY(redirection->target, word());
        const std::string& target = redirection->target;
        if (target.empty()) return refuse("a redirection to nowhere");
        if (redirection->mode == Redirection::Mode::copy && target != "1" && target != "2")
          return refuse("a redirection to a descriptor other than 1 or 2");
        command.redirections.push_back(std::move(*redirection));
      } else {
        PSGATE_TRY(command.arguments.emplace_back(), word());
      }
    }
    return {};
  }

 private:
  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  char take() {
    const char next = rest_.front();
    rest_.remove_prefix(1);
    return next;
  }

  std::optional<Redirection> take_operator() {
    using enum Redirection::Mode;
    constexpr struct {
      std::string_view text;
      int descriptor;
      Redirection::Mode mode;
    } operators[] = {{"<", 0, read},     {"0<", 0, read},    {">>", 1, append}, {">&", 1, copy},
                     {">", 1, write},    {"1>>", 1, append}, {"1>&", 1, copy},  {"1>", 1, write},
                     {"2>>", 2, append}, {"2>&", 2, copy},   {"2>", 2, write}};
    for (const auto& [text, descriptor, mode] : operators) {
      if (!rest_.starts_with(text)) continue;
      rest_.remove_prefix(text.size());
      return Redirection{descriptor, mode};
    }
    return std::nullopt;
  }

  codec::Result<std::string> word() {
    const auto is_among = [](char one, std::string_view all) { return all.find(one) != std::string_view::npos; };
    std::string text;
    char quote = 0;
    while (!rest_.empty() && (quote != 0 || !is_among(rest_.front(), " \t<>"))) {
      const char next = take();
      if (next == quote || (quote == 0 && is_among(next, "'\""))) {
        quote = quote == 0 ? next : '\0';
      } else if (next == '\\' && quote != '\'' && !rest_.empty() && (quote == 0 || is_among(rest_.front(), "\"\\$`"))) {
        text += take();
      } else if (quote != '\'' && is_among(next, quote == 0 ? "$`|;&()\n" : "$`")) {
        return refuse(codec::quoted({&next, 1}) + ", which needs a shell; put the command in a script");
      } else {
        text += next;
      }
    }
    if (quote != 0) return refuse("a quote that is not closed");
    return text;
  }

  [[nodiscard]] tl::unexpected<codec::Error> refuse(std::string_view what) const {
    return codec::fail(codec::Reason::parm_syntax_error, "{} has {}", attribute_, what);
  }

  std::string_view attribute_, rest_;
};

}  // namespace

codec::Result<CommandLine> command_line_of(std::string_view appl_id, std::string trigger, std::string_view env_data) {
  CommandLine command;
  if (appl_id.ends_with('&'))
    return codec::fail(codec::Reason::parm_syntax_error, "APPLICID ends in &, which belongs at the end of ENVRDATA");
  PSGATE_CHECK(WordReader("APPLICID", appl_id).add_to(command));
  if (command.arguments.empty()) return codec::fail(codec::Reason::parm_syntax_error, "APPLICID names no program");
  command.arguments.push_back(std::move(trigger));
  command.in_background = env_data.ends_with('&') && !env_data.ends_with("\\&");
  env_data.remove_suffix(command.in_background ? 1 : 0);
  PSGATE_CHECK(WordReader("ENVRDATA", env_data).add_to(command));
  return command;
}

}  // namespace psgate::gateway::tools
