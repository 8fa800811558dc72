#include "gateway/mediation/properties.hpp"

#include <algorithm>

#include "codec/properties.hpp"
#include "codec/writer.hpp"
#include "gateway/mediation/editing.hpp"

namespace psgate::gateway::mediation {
namespace {

using codec::Element;

// A group that is left empty goes too, or it would turn into a property.
void take_from(Element& parent, Properties::Path path, std::optional<Element>& first) {
  for (auto child = parent.children.begin(); child != parent.children.end();) {
    bool goes = false;
    if (child->name == path.front() && path.size() == 1) {
      if (!first) first = std::move(*child);
      goes = true;
    } else if (child->name == path.front() && !child->children.empty()) {
      take_from(*child, path.subspan(1), first);
      goes = child->children.empty();
    }
    child = goes ? parent.children.erase(child) : std::next(child);
  }
}

Element* find_in(Element& parent, Properties::Path path) {
  if (path.empty()) return &parent;
  for (Element& child : parent.children) {
    if (Element* found = child.name == path.front() ? find_in(child, path.subspan(1)) : nullptr) return found;
  }
  return nullptr;
}

Status add_to(Element& folder, Properties::Path path, Element value) {
  Element* parent = &folder;
  for (const std::string& name : path.first(path.size() - 1)) {
    Element* group = find_in(*parent, {&name, 1});
    if (group != nullptr && group->children.empty()) {
      return fail(Reason::rfh_format_error, "{} is a property, and so cannot be a group", name);
    }
    parent = group != nullptr ? group : &parent->children.emplace_back(Element{name});
  }
  parent->children.push_back(std::move(value));
  return {};
}

}  // namespace

Result<Properties> Properties::of(const Message& message) {
  PSGATE_CHECK(check_whole(message));
  Properties opened;
  opened.rest_ = message.payload();
  if (opened.rest_.label.format == codec::formats::rfh) {
    PSGATE_TRY(const codec::Link link, codec::read_header(message.data, 0, opened.rest_.label));
    PSGATE_TRY(const std::string text,
               codec::read_name_value_string(std::get<codec::Rfh>(link.header), link.label.coding));
    PSGATE_TRY(const auto pairs, codec::parse_name_values(text));
    opened.pairs_.assign(pairs.begin(), pairs.end());
    opened.rest_ = {link.next, opened.rest_.data.substr(link.end)};
    opened.rfh_ = link;
  }
  codec::Coding& coding = opened.folder_coding_ = opened.rest_.label.coding;
  if (!ccsid::is_supported(coding.ccsid) || ccsid::is_wide(coding.ccsid)) coding.ccsid = codec::ccsids::utf8;
  if (!coding.has_byte_order()) coding.encoding = codec::encodings::big_endian;
  PSGATE_TRY(opened.folders_, codec::take_folders(message.data, opened.rest_));
  return opened;
}

Result<std::optional<Element>> Properties::take(Path path) {
  std::optional<Element> first;
  if (may_be_pair(path)) {
    const auto is_it = [&](const codec::NameValue& pair) { return pair.name == path.back(); };
    if (const auto pair = std::ranges::find_if(pairs_, is_it); pair != pairs_.end())
      first = Element{.value = pair->value};
    std::erase_if(pairs_, is_it);
  }
  for (codec::FolderText& text : folders_) {
    if (codec::folder_name(text) != path.front()) continue;
    PSGATE_TRY(Element folder, codec::parse_folder(text));
    std::optional<Element> found;
    take_from(folder, path.subspan(1), found);
    if (!found) continue;
    text = folder.children.empty() ? codec::FolderText() : codec::write_folder(folder);
    if (!first) first = std::move(found);
  }
  std::erase_if(folders_, [](const codec::FolderText& text) { return text.xml.empty(); });
  return first;
}

Status Properties::set(Path path, Element value) {
  value.name = path.back();
  const auto pair = may_be_pair(path) ? std::ranges::find(pairs_, value.name, &codec::NameValue::name) : pairs_.end();
  if (pair != pairs_.end()) {
    pair->value = std::move(value.value);
    return {};
  }
  codec::FolderText* home = nullptr;
  for (codec::FolderText& text : folders_) {
    if (codec::folder_name(text) != path.front()) continue;
    PSGATE_TRY(Element folder, codec::parse_folder(text));
    if (Element* known = find_in(folder, path.subspan(1))) {
      *known = std::move(value);
      text = codec::write_folder(folder);
      return {};
    }
    if (home == nullptr) home = &text;
  }
  if (home == nullptr && may_be_pair(path)) {
    pairs_.push_back({std::move(value.name), std::move(value.value)});
    return {};
  }
  PSGATE_TRY(Element folder, home != nullptr ? codec::parse_folder(*home) : Element{path.front()});
  PSGATE_CHECK(add_to(folder, path.subspan(1), std::move(value)));
  if (home == nullptr && folder.name != "psc" && !codec::holds_properties(codec::write_folder(folder))) {
    folder.attributes.push_back({"content", "properties"});
  }
  (home != nullptr ? *home : folders_.emplace_back()) = codec::write_folder(folder);
  return {};
}

Status Properties::write_to(Message& message) const {
  PSGATE_TRY(codec::Spliced whole, codec::prepend_folders(folders_, folder_coding_, codec::Spliced::of(rest_)));
  if (rfh_) {
    const codec::Coding coding = rfh_->label.coding;
    PSGATE_TRY(codec::Rfh written, codec::make_rfh(codec::write_name_values(pairs_), coding));
    codec::Rfh header = std::get<codec::Rfh>(rfh_->header);
    header.name_value_string = std::move(written.name_value_string);
    PSGATE_TRY(whole, codec::prepend(std::move(header), coding, std::move(whole)));
  }
  message.replace(whole);
  return {};
}

}  // namespace psgate::gateway::mediation
