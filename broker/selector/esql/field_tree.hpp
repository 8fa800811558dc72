// One part of a message as Message Broker's tree of named fields, whatever format it came in.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "codec/result.hpp"

namespace psgate::broker::esql {

// The children of Root.
enum class Part : std::uint8_t { properties, mqmd, mqrfh2, body };

class FieldTree {
 public:
  using Index = std::uint32_t;
  static constexpr Index root = 0, none = std::numeric_limits<Index>::max();

  enum class Format : std::uint8_t { other, xml, json, jms_map, jms_stream };
  // What a field's text stands for. That of `bytes` is in hexadecimal.
  enum class Holds : std::uint8_t { nothing, text, number, real, truth, bytes, timestamp };

  struct Text {
    std::uint32_t start = 0, size = 0;
  };
  struct Field {
    Text name, space, value;  // The name has its prefix, if any. `space` is the namespace.
    Holds holds = Holds::nothing;
    bool is_attribute = false;
    Index first_child = none, last_child = none, next = none;
  };

  // Fields can share a text.
  [[nodiscard]] Text keep(std::string_view text) {
    const Text kept{static_cast<std::uint32_t>(texts_.size()), static_cast<std::uint32_t>(text.size())};
    texts_ += text;
    return kept;
  }
  // As the parent's last child.
  Index add(Index parent, Field field) {
    const auto index = static_cast<Index>(fields_.size());
    Field& above = fields_[parent];
    (above.last_child == none ? above.first_child : fields_[above.last_child].next) = index;
    above.last_child = index;
    fields_.push_back(field);
    return index;
  }
  Index add(Index parent, std::string_view name, Holds holds = Holds::nothing, std::string_view value = {}) {
    return add(parent, {.name = keep(name), .value = keep(value), .holds = holds});
  }

  [[nodiscard]] const Field& operator[](Index index) const { return fields_[index]; }
  [[nodiscard]] std::string_view operator[](Text text) const { return {texts_.data() + text.start, text.size}; }
  [[nodiscard]] std::size_t size() const { return fields_.size() - 1; }
  // The first of that name, or none.
  [[nodiscard]] Index child(Index parent, std::string_view name) const {
    Index index = fields_[parent].first_child;
    while (index != none && (*this)[fields_[index].name] != name) index = fields_[index].next;
    return index;
  }

  Format format = Format::other;
  std::string why_empty;  // Of a body that is in no format with fields.

 private:
  std::vector<Field> fields_ = std::vector<Field>(1);
  std::string texts_;
};

// Fails with `content_error` for a body that should have fields and cannot be read.
using PartReader = std::function<Result<FieldTree>(Part)>;

}  // namespace psgate::broker::esql
