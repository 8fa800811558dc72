// One filter's way about a publication: it follows paths, and counts the filter's work.
#pragma once

#include "broker/selector/esql/expression.hpp"
#include "broker/selector/esql/reading.hpp"

namespace psgate::broker::esql {

struct Place {
  const FieldTree* tree = nullptr;
  FieldTree::Index index = FieldTree::none;

  explicit operator bool() const { return index != FieldTree::none; }
  const FieldTree::Field* operator->() const { return &(*tree)[index]; }
};

// Once there is a fault, nothing is found.
class Navigator {
 public:
  explicit Navigator(Reading& content) : content_(content) {}

  // For a list, its first field. `spelling` is the path's text.
  [[nodiscard]] Place find(const Path& path, std::string_view spelling);
  [[nodiscard]] Place next_in_list(const Path& path, Place place);
  // For a path that finds nothing.
  [[nodiscard]] std::string why_not_found(const Path& path);

  // Whether the work may be done.
  bool spend(std::size_t work);
  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

  std::vector<Place> variables;

 private:
  [[nodiscard]] Place start_of(const Path& path);
  [[nodiscard]] Place child(Place parent, const PathStep& step);
  [[nodiscard]] Place match_from(Place place, const PathStep& step);
  [[nodiscard]] bool matches(Place place, const PathStep& step);

  Reading& content_;
  std::size_t spent_ = 0;
  std::optional<Error> fault_;
};

}  // namespace psgate::broker::esql
