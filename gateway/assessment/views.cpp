#include <fmt/format.h>

#include <boost/json.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "codec/text.hpp"

#include "gateway/assessment/report.hpp"

namespace psgate::gateway::assessment {
namespace {

using codec::printable;

struct Section {
  Impact impact;
  const char *name, *title;
};
constexpr Section sections[] = {{Impact::will_break, "will break", "Will break"},
                                {Impact::differs, "differs", "Differs"},
                                {Impact::harmless, "harmless", "Harmless"}};

std::string title_of(const Report& report) { return "Assessment of queue manager " + report.q_mgr; }

std::string summary_of(const Report& report) {
  return fmt::format("{} command(s) and {} message(s) were tried. Findings: {} will break, {} differ, {} harmless.",
                     report.commands, report.messages, report.count(Impact::will_break), report.count(Impact::differs),
                     report.count(Impact::harmless));
}

std::string advice_of(const Item& item) {
  return !item.advice.empty() ? printable(item.advice) : item.impact == Impact::harmless ? "nothing" : "check it";
}

constexpr const char* style = R"(
:root { color-scheme: light dark }
body { font: 15px/1.45 system-ui, sans-serif; margin: 2rem auto; max-width: 80rem; padding: 0 1rem }
summary { cursor: pointer; font-size: 1.3rem; font-weight: 600; margin: 1.5rem 0 .5rem }
table { border-collapse: collapse; table-layout: fixed; width: 100% }
th, td { border-top: 1px solid #8886; overflow-wrap: anywhere; padding: .4rem .6rem; text-align: left; vertical-align: top }
th:first-child { width: 24% }
small { display: block }
)";

void add_table(pugi::xml_node parent, const Report& report, Impact impact) {
  pugi::xml_node table = parent.append_child("table"), head = table.append_child("thead").append_child("tr");
  for (const char* heading : {"Object", "Reason", "What to do"}) head.append_child("th").text() = heading;
  pugi::xml_node body = table.append_child("tbody");
  for (const Item& item : report.items) {
    if (item.impact != impact) continue;
    pugi::xml_node row = body.append_child("tr"), object = row.append_child("td");
    object.append_child("code").text() = printable(item.object).c_str();
    object.append_child("small").text() = printable(item.place).c_str();
    row.append_child("td").text() = printable(item.reason).c_str();
    row.append_child("td").text() = advice_of(item).c_str();
  }
}

}  // namespace

std::string as_text(const Report& report, bool with_harmless) {
  std::string text = title_of(report) + "\n";
  for (const Item& item : report.items) {
    if (item.impact == Impact::harmless && !with_harmless) continue;
    text += fmt::format("\n{}: {}{}\n  Why:   {}.\n  To do: {}.\n", sections[static_cast<int>(item.impact)].title,
                        printable(item.object), item.place.empty() ? "" : ", at " + printable(item.place),
                        printable(item.reason), advice_of(item));
  }
  const bool hides = !with_harmless && report.count(Impact::harmless) > 0;
  return fmt::format("{}\n{}{}\n", text, summary_of(report), hides ? " --all lists those too." : "");
}

std::string as_json(const Report& report) {
  boost::json::array findings;
  for (const Item& item : report.items) {
    findings.push_back({{"verdict", sections[static_cast<int>(item.impact)].name},
                        {"object", printable(item.object)},
                        {"place", printable(item.place)},
                        {"reason", printable(item.reason)},
                        {"advice", advice_of(item)}});
  }
  return serialize(boost::json::value{{"qmgr", report.q_mgr},
                                      {"commands", report.commands},
                                      {"messages", report.messages},
                                      {"findings", std::move(findings)}}) +
         '\n';
}

std::string as_html(const Report& report) {
  pugi::xml_document page;
  pugi::xml_node html = page.append_child("html"), head = html.append_child("head"), body = html.append_child("body");
  html.append_attribute("lang") = "en";
  head.append_child("meta").append_attribute("charset") = "utf-8";
  pugi::xml_node viewport = head.append_child("meta");
  viewport.append_attribute("name") = "viewport";
  viewport.append_attribute("content") = "width=device-width";
  head.append_child("title").text() = title_of(report).c_str();
  head.append_child("style").text() = style;
  body.append_child("h1").text() = title_of(report).c_str();
  body.append_child("p").text() = summary_of(report).c_str();
  for (const Section& section : sections) {
    const std::size_t count = report.count(section.impact);
    if (count == 0) continue;
    pugi::xml_node details = body.append_child("details");
    if (section.impact != Impact::harmless) details.append_attribute("open") = "";
    details.append_child("summary").text() = fmt::format("{} ({})", section.title, count).c_str();
    add_table(details, report, section.impact);
  }
  std::ostringstream text;
  page.save(text, "", pugi::format_indent | pugi::format_no_declaration);
  return "<!DOCTYPE html>\n" + text.str();
}

}  // namespace psgate::gateway::assessment
