#include "gateway/admin/setmqaut.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "codec/text.hpp"
#include "gateway/admin/mqsc_syntax.hpp"
#include "gateway/admin/words.hpp"

namespace psgate::gateway::admin {
namespace {

using codec::fail;
using codec::Reason;

codec::Result<std::string_view> object_type_for(const std::string& word) {
  static const std::map<std::string_view, std::string_view> types{
      {"QUEUE", "queue q"},          {"TOPIC", "topic top"},        {"QMGR", "qmgr"},
      {"NAMELIST", "namelist nl"},   {"PROCESS", "process prcs"},   {"CHANNEL", "channel chl"},
      {"AUTHINFO", "authinfo"},      {"CLNTCONN", "clntconn clcn"}, {"COMMINFO", "comminfo"},
      {"LISTENER", "listener lstr"}, {"RQMNAME", "rqmname rqmn"},   {"SERVICE", "service srvc"}};
  for (const auto& [type, words] : types) {
    if (is_among(boost::to_lower_copy(word), words)) return type;
  }
  return fail(Reason::object_type_error, "-t takes queue, topic, qmgr, namelist, process or channel, not {}",
              codec::quoted(word));
}

bool is_authority(const std::string& word) {
  const std::string name = boost::to_lower_copy(word.substr(std::min<std::size_t>(1, word.size())));
  return (word.starts_with('+') || word.starts_with('-')) &&
         (is_among(name, "all alladm allmqi none") || std::ranges::count(broker::rights::names, name) > 0);
}

}  // namespace

codec::Result<AuthorityCommands> translate_setmqaut(std::span<const std::string> arguments) {
  AuthorityCommands commands;
  std::string profile, type;
  std::map<std::string, std::string> entities;
  std::vector<std::pair<char, std::string>> changes;  // Each run of one sign, since their order counts.
  bool removes = false;
  for (auto next = arguments.begin(); next != arguments.end(); ++next) {
    const std::string& word = *next;
    if (is_authority(word)) {
      if (changes.empty() || changes.back().first != word[0]) changes.emplace_back(word[0], "");
      changes.back().second += " " + word.substr(1);
    } else if (word == "-remove") {
      removes = true;
    } else if (!is_among(word, "-m -n -t -p -g")) {
      return fail(Reason::parm_syntax_error, "{} is neither an option nor an authority, such as +put or -all",
                  codec::quoted(word));
    } else if (++next == arguments.end()) {
      return fail(Reason::parm_syntax_error, "{} needs a value", word);
    } else if (word == "-t") {
      PSGATE_TRY(type, object_type_for(*next));
    } else if (word == "-p" || word == "-g") {
      entities[word == "-p" ? "PRINCIPAL" : "GROUP"] += " " + quote(*next);
    } else {
      (word == "-m" ? commands.q_mgr : profile) = *next;
    }
  }

  std::string scope = type.empty() ? "" : fmt::format(" OBJTYPE({})", type);
  for (const auto& [keyword, names] : entities) scope += fmt::format(" {}({})", keyword, names);
  const auto about = [&](std::string_view keyword) {
    return profile.empty() ? scope : fmt::format(" {}({}){}", keyword, quote(profile), scope);
  };
  const bool is_complete = !type.empty() && !entities.empty() && (!profile.empty() || type == "QMGR");
  if (changes.empty() && !removes) {
    const bool names_object = is_complete && profile.find_first_of("*?") == std::string::npos;
    commands.mqsc = {names_object ? "DISPLAY ENTAUTH" + about("OBJNAME") : "DISPLAY AUTHREC" + about("PROFILE")};
    return commands;
  }
  if (!is_complete) return fail(Reason::parm_syntax_error, "give -t, -p or -g, and but for the queue manager, -n");
  for (const auto& [sign, names] : changes) {
    commands.mqsc.push_back(
        fmt::format("SET AUTHREC{} {}({})", about("PROFILE"), sign == '+' ? "AUTHADD" : "AUTHRMV", names));
  }
  if (removes) commands.mqsc.push_back("DELETE AUTHREC" + about("PROFILE"));
  return commands;
}

}  // namespace psgate::gateway::admin
