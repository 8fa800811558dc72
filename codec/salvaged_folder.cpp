#include "codec/salvaged_folder.hpp"

#include <algorithm>
#include <unordered_map>

namespace psgate::codec {
namespace {

// It finds where each element ends by its name alone, and leaves the rest to parse_folder().
class Salvager {
 public:
  explicit Salvager(std::string_view xml) : xml_(xml) {
    for (auto at = xml.find('<'); at != npos; at = xml.find('<', at + 1)) tags_[name_at(at)].push_back(at);
  }

  void read_children(std::size_t parent, std::size_t end, std::size_t depth, Element& group) const {
    constexpr std::size_t deepest = 4;  // Each level reads its part of the text once more.
    for (std::size_t start = xml_.find('<', parent + 1); start < end;) {
      const std::size_t stop = end_of_element(start, end);
      if (stop == npos) {
        start = xml_.find('<', start + 1);
        continue;
      }
      if (auto sound = parse_folder({std::string(xml_.substr(start, stop - start))})) {
        group.children.push_back(std::move(*sound));
      } else if (depth < deepest && is_group(start)) {
        Element inner{std::string(name_at(start))};
        read_children(start, stop, depth + 1, inner);
        if (!inner.children.empty()) group.children.push_back(std::move(inner));
      }
      start = xml_.find('<', stop);
    }
  }

 private:
  static constexpr std::size_t npos = std::string_view::npos;

  // That of a closing tag has its slash.
  [[nodiscard]] std::string_view name_at(std::size_t tag) const {
    if (xml_.substr(tag + 1).starts_with('<')) return {};
    return xml_.substr(tag + 1, xml_.find_first_of(" \t\r\n/<>", tag + 2) - tag - 1);
  }

  // Just past its '>', if it has one.
  [[nodiscard]] std::size_t end_of_tag(std::size_t tag) const {
    const std::size_t end = xml_.find_first_of("<>", tag + 1);
    return end != npos && xml_[end] == '>' ? end + 1 : npos;
  }

  [[nodiscard]] std::size_t next_tag(std::string_view name, std::size_t after) const {
    const auto places = tags_.find(name);
    if (places == tags_.end()) return npos;
    const auto next = std::ranges::upper_bound(places->second, after);
    return next != places->second.end() ? *next : npos;
  }

  [[nodiscard]] std::size_t end_of_element(std::size_t start, std::size_t limit) const {
    const std::string_view name = name_at(start);
    const std::size_t content = end_of_tag(start);
    if (content == npos || name.starts_with('/')) return npos;
    if (xml_[content - 2] == '/') return content;
    const std::size_t closing = next_tag("/" + std::string(name), start);
    return closing < std::min(limit, next_tag(name, start)) ? end_of_tag(closing) : npos;
  }

  [[nodiscard]] bool is_group(std::size_t start) const {
    return ccsid::is_valid_utf8(name_at(start)) && trim_space(xml_.substr(end_of_tag(start))).starts_with('<');
  }

  std::string_view xml_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> tags_;
};

}  // namespace

SalvagedFolder salvage_folder(const FolderText& folder) {
  auto whole = parse_folder(folder);
  if (whole) return {std::move(*whole)};
  SalvagedFolder salvaged{.fault = std::move(whole.error())};
  const std::string_view name = folder_name(folder);
  if (name.empty() || !ccsid::is_valid_utf8(name)) return salvaged;
  salvaged.root.name = name;
  Salvager(folder.xml).read_children(folder.xml.find('<'), folder.xml.size(), 1, salvaged.root);
  return salvaged;
}

}  // namespace psgate::codec
