#include "gateway/assessment/assessment.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <regex>

#include "gateway/admin/commands.hpp"
#include "gateway/admin/impacts.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/admin/synonyms.hpp"
#include "gateway/admin/words.hpp"

namespace psgate::gateway::assessment {
namespace {

using admin::is_among;
using admin::Term;
using admin::impacts::text_of;

std::string value_among(const std::vector<Term>& terms, std::string_view keyword) {
  const auto found = std::ranges::find(terms, keyword, &Term::keyword);
  return found != terms.end() ? text_of(*found) : "";
}

std::string object_of(const std::vector<Term>& terms) {
  const Term& object = terms.at(1);
  const std::string name = object.keyword == "AUTHREC" ? value_among(terms, "PROFILE") : text_of(object);
  return name.empty() ? object.keyword : fmt::format("{}({})", object.keyword, name);
}

void add_to(Outline& outline, const std::vector<Term>& terms) {
  if (!is_among(terms[0].keyword, "DEFINE ALTER")) return;
  outline.objects.insert(object_of(terms));
  const std::string port = value_among(terms, "PORT");
  if (terms[1].keyword == "LISTENER" && !port.empty() && port != "0") outline.ports.insert(port);
  if (value_among(terms, "CHLTYPE").starts_with("CLUS") && !text_of(terms[1]).starts_with("SYSTEM."))
    outline.is_clustered = true;
}

Finding failing(const codec::Error& error) {
  return {Impact::will_break, "the command fails: " + admin::cause_of(error),
          error.reason == codec::Reason::object_wrong_type ? "delete the gateway's queue of that name first"
                                                           : "mend it, or leave it out"};
}

}  // namespace

bool is_script(std::string_view start) {
  constexpr std::size_t enough = 20;  // To get past a title.
  return std::ranges::any_of(admin::split(start, enough), [](const admin::Statement& statement) {
    auto terms = admin::parse(statement.text.substr(0, statement.text.find('(')));
    if (!terms) return false;
    admin::spell_out(*terms);
    return is_among(terms->front().keyword, "DEFINE ALTER SET") && !terms->at(1).keyword.empty();
  });
}

std::string q_mgr_named_in(std::string_view script) {
  static const std::regex comment(R"(\* *(?:Queue manager name:|QMNAME *\() *'?([\w./%]{1,48})[ ')\r\n])",
                                  std::regex::icase);
  // A script that has passed through a web page may have no-break spaces.
  const std::string start = boost::replace_all_copy(std::string(script.substr(0, 8192)), "\u00A0", " ");
  std::smatch match;
  return std::regex_search(start, match, comment) ? match.str(1) : "";
}

void Assessment::add_script(std::string_view script, const std::string& file) {
  const admin::Caller caller{
      .principal = broker::Principal::queue_manager(), .ignore_security = true, .is_trial = true};
  for (const admin::Statement& statement : admin::split(script)) {
    if (is_end(statement)) break;
    ++report_.commands;
    const std::string place = file.empty() ? "" : fmt::format("{}:{}", file, statement.place_of(0).line);
    auto terms = admin::parse(statement.text);
    if (!terms) {
      report_.items.push_back({failing(terms.error()), "a command", place});
      continue;
    }
    admin::spell_out(*terms);
    const std::string object = object_of(*terms);
    add_to(outline_, *terms);
    places_.emplace(object, place);
    auto reply = admin::run(scratch_, caller, std::move(*terms));
    for (Finding& finding : reply ? std::move(reply->findings) : std::vector{failing(reply.error())})
      report_.items.push_back({std::move(finding), object, place});
  }
}

void Assessment::add_live_state(const std::vector<std::string>& gaps, const std::set<std::string>& local_applications) {
  is_live_ = true;
  for (const std::string& gap : gaps)
    report_.items.push_back({{Impact::will_break, gap, "assess and copy as an administrator"}, "QMGR"});
  for (const std::string& program : local_applications) {
    report_.items.push_back(
        {{Impact::will_break, "it is connected in bindings mode, and a gateway has only channels",
          "have it connect as a client, or leave it on a queue manager that is joined to the gateway"},
         "application " + program});
  }
}

void Assessment::add_message(codec::DumpedMessage message, const std::string& file, std::size_t number) {
  ++report_.messages;
  std::optional<Finding> finding = judge(scratch_.broker, std::move(message));
  if (!finding) return;
  Repeats& repeats = repeats_.try_emplace({file, finding->advice}, report_.items.size()).first->second;
  if (++repeats.count == 1) report_.items.push_back({std::move(*finding), fmt::format("message {}", number), file});
}

Report Assessment::finish() && {
  report_.q_mgr = scratch_.broker.catalog().queue_manager().name;
  for (const auto& [kind, repeats] : repeats_) {
    if (repeats.count > 1) report_.items[repeats.item].object += fmt::format(" and {} more", repeats.count - 1);
  }
  for (Item& item : report_.commands > 0 ? look_over(scratch_.broker, outline_) : std::vector<Item>()) {
    item.place = places_[item.object];
    report_.items.push_back(std::move(item));
  }
  if (report_.commands > 0) {
    report_.items.push_back(
        {{Impact::differs,
          fmt::format("this assessment cannot see the exits in qm.ini, or applications that use bindings mode{}",
                      is_live_ ? " and are not connected now" : ""),
          "look for both, since neither works with a gateway"},
         "QMGR"});
  }
  std::vector<Item> sorted;
  for (const Impact impact : {Impact::will_break, Impact::differs, Impact::harmless})
    std::ranges::copy_if(report_.items, std::back_inserter(sorted),
                         [&](const Item& item) { return item.impact == impact; });
  report_.items = std::move(sorted);
  return std::move(report_);
}

}  // namespace psgate::gateway::assessment
