// The XML-like syntax of an MQRFH2 folder.
#pragma once

#include "codec/name_value.hpp"
#include "codec/rfh.hpp"

namespace psgate::codec {

inline constexpr std::size_t max_nesting = 64;

// A folder, a group or a value.
struct Element {
  std::string name;
  std::string value;
  std::vector<NameValue> attributes;
  std::vector<Element> children;

  [[nodiscard]] const Element* child(std::string_view wanted) const;
  [[nodiscard]] std::string_view attribute(std::string_view wanted) const;
  [[nodiscard]] bool is_null() const;
  friend bool operator==(const Element&, const Element&) = default;
};

[[nodiscard]] Result<Element> parse_folder(const FolderText& folder);
// A value that holds a NUL or is not UTF-8 is written as printable() shows it.
[[nodiscard]] FolderText write_folder(const Element& folder);

// The name in the opening tag, without parsing the rest; empty if there is no tag.
[[nodiscard]] std::string_view folder_name(const FolderText& folder);

}  // namespace psgate::codec
