// What the filters that judge one publication share: its parts, each read once and only if asked for, and an allowance.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "broker/selector/esql/field_tree.hpp"

namespace psgate::broker::esql {

// Work is counted in bytes of text looked at. A filter draws on the shared allowance only when it has used its own, so
// costly filters cannot starve a cheap one.
inline constexpr std::size_t own_work = 16'000, shared_work = 20'000'000;

class Reading {
 public:
  explicit Reading(PartReader read) : read_(std::move(read)) {}

  [[nodiscard]] const Result<FieldTree>& part(Part part) {
    auto& known = parts_.at(static_cast<std::size_t>(part));
    if (!known) known = read_(part);
    return *known;
  }
  // Properties holds the topic.
  void turn_to_another_topic() { parts_.at(static_cast<std::size_t>(Part::properties)).reset(); }

  std::size_t work_left = shared_work;
  // Where the paths that were costly to follow in the body have led.
  std::unordered_map<std::string, FieldTree::Index> followed;

 private:
  PartReader read_;
  std::array<std::optional<Result<FieldTree>>, 4> parts_;
};

}  // namespace psgate::broker::esql
