#include "cli/config_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "codec/text.hpp"

namespace psgate::cli {
namespace {

using Lines = std::vector<std::string>;
using Settings = std::vector<Setting>;

// Empty unless it lies on one line. Columns count characters.
std::string spelling_of(const toml::node& node, const Lines& lines) {
  const toml::source_region& region = node.source();
  std::string text;
  if (region.begin.line != region.end.line) return text;
  std::size_t column = 0;
  for (const char byte : lines.at(region.begin.line - 1)) {
    if ((byte & 0xC0) != 0x80) ++column;
    if (column >= region.begin.column && column < region.end.column) text += byte;
  }
  return text;
}

Setting::Value value_of(const toml::node& node, const Lines& lines) {
  const std::string written = spelling_of(node, lines);
  if (const auto* integer = node.as_integer()) return {written, std::to_string(integer->get())};
  if (const auto* real = node.as_floating_point()) return {written, fmt::to_string(real->get())};
  if (!node.is_string()) return {written, written};
  // No option wants a control character, and release 0.1.0 took the backslash in "CORP\bob" for itself.
  const std::string& content = node.as_string()->get();
  const bool is_literal = !written.empty() && !written.starts_with(R"(""")") && written.starts_with('"') &&
                          content.find_first_of("\b\f\n\r\t") != std::string::npos;
  const std::string text = is_literal ? written.substr(1, written.size() - 2) : content;
  return {text, text};
}

void collect(const toml::table& table, const std::vector<std::string>& sections, const Lines& lines, Settings& found) {
  for (const auto& [key, node] : table) {
    Setting setting{key.source().begin.line, sections, std::string(key.str())};
    std::vector<std::string> path = sections;
    if (!sections.empty() || CLI::detail::to_lower(setting.key) != "default") path.push_back(setting.key);
    bool is_section = false;
    const auto add = [&](const toml::node& item) {
      const toml::table* inner = item.as_table();
      if (inner == nullptr && item.is_array())
        throw ConfigFault(setting.line, setting.key + ": an array holds another");
      inner != nullptr ? collect(*inner, path, lines, found) : setting.values.push_back(value_of(item, lines));
      is_section |= inner != nullptr && (!inner->empty() || path.empty());
    };
    const toml::array* array = node.as_array();
    array != nullptr ? void(std::for_each(array->begin(), array->end(), add)) : add(node);
    if (!is_section || !setting.values.empty()) found.push_back(std::move(setting));
  }
}

// Throws toml::parse_error.
Settings read_toml(const std::string& text) {
  Settings found;
  collect(toml::parse(text), {}, CLI::detail::split(text, '\n'), found);
  std::ranges::sort(found, {}, &Setting::line);
  return found;
}

// Nothing if that reader would have made nonsense of it.
std::optional<Setting> read_as_first_release(const std::string& header, const std::string& entry) {
  std::istringstream input(header + '\n' + entry);
  for (const CLI::ConfigItem& item : CLI::ConfigTOML().from_config(input)) {
    if (item.name == "++" || item.name == "--") continue;  // The start and the end of the section.
    if (item.name.find_first_of(" \t\"'[]:") != std::string::npos) break;
    Setting setting{0, item.parents, item.name};
    for (const std::string& value : item.inputs) {
      if (value.starts_with('"') || value.starts_with('\'') || value.starts_with("\xE2\x80")) return std::nullopt;
      setting.values.push_back({value, value});
    }
    return setting;
  }
  return std::nullopt;
}

std::string without_comment(const std::string& line) { return CLI::detail::trim_copy(line.substr(0, line.find('#'))); }

bool opens_array(const std::string& line) {
  const std::size_t equals = line.find('=');
  return equals != std::string::npos && without_comment(line.substr(equals + 1)).starts_with('[');
}

// One that is inside a value is the value's own.
void check_spaces(const std::string& entry, std::size_t line) {
  const std::size_t space = entry.find("\u00A0"), equals = entry.find('=');
  if (space == std::string::npos || equals == std::string::npos || space > entry.find_first_not_of(' ', equals + 1))
    return;
  throw ConfigFault(line, fmt::format("{} has a no-break space, as text from a web page may; type a plain one",
                                      codec::quoted(CLI::detail::trim_copy(entry.substr(0, std::min(space, equals))))));
}

// One key and its value, which is TOML or else in the first release's syntax.
Settings read_entry(const std::string& header, const std::string& entry, std::size_t line, bool is_whole) {
  try {
    return read_toml(header + '\n' + entry);
  } catch (const toml::parse_error& error) {
    if (auto setting = is_whole ? read_as_first_release(header, entry) : std::nullopt) return {std::move(*setting)};
    const std::string key = CLI::detail::trim_copy(entry.substr(0, entry.find_first_of("=\n")));
    throw ConfigFault(line, fmt::format("{}: {}", codec::quoted(key), error.description()));
  }
}

// The first release allowed strings without quotes, bare flags, comments after a semicolon, and repeated keys and
// sections.
Settings read_line_by_line(const std::string& text) {
  constexpr std::size_t shortest = 3;  // It passed over shorter lines, such as the end mark of a file from DOS.
  const Lines lines = CLI::detail::split(text, '\n');
  Settings found;
  std::string header;
  bool follows_key = false;
  for (std::size_t next = 0; next < lines.size();) {
    std::string entry = CLI::detail::trim_copy(lines[next++]);
    const std::size_t line = next;
    if (entry.size() < shortest || entry.starts_with('#') || entry.starts_with(';')) continue;
    if (entry.starts_with('[') && without_comment(entry).ends_with(']')) {
      header = without_comment(entry);
      follows_key = false;
      continue;
    }
    check_spaces(entry, line);
    const bool is_array = opens_array(entry);
    const auto is_whole = [&] { return !is_array || without_comment(lines[next - 1]).ends_with(']'); };
    while (!is_whole() && next < lines.size()) entry += '\n' + lines[next++];
    for (Setting& setting : read_entry(header, entry, line, is_whole())) {
      setting.line = line;
      if (follows_key && found.back().key == setting.key && found.back().sections == setting.sections) {
        std::ranges::move(setting.values, std::back_inserter(found.back().values));
      } else {
        found.push_back(std::move(setting));
      }
      follows_key = true;
    }
  }
  return found;
}

}  // namespace

std::vector<Setting> read_settings(std::string text) {
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  try {
    return read_toml(text);
  } catch (const toml::parse_error&) {
    return read_line_by_line(text);
  }
}

}  // namespace psgate::cli
