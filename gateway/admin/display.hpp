// What all DISPLAY commands share: choosing the attributes to show, and WHERE.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

struct Layout {
  std::vector<const Column*> columns;
  std::string_view keys;  // The keywords that are always shown, and first.
  bool shows_all_by_default;
};

// Narrows a listing of whole rows to what the rest of the request asks for. A keyword with a value selects the rows
// that have it, as TYPE(QLOCAL) does. What MQ has and psgate lacks gets a note.
[[nodiscard]] Result<Reply> narrow(const Request& request, const Layout& layout, Reply listing);

// A column of a status that is no object, and how to read it off whatever has that status.
template <class Subject>
struct Cell : Column {
  Value (*get)(const Subject&);
};

template <class Subject>
using Cells = std::vector<Cell<Subject>>;

// The `get` of a Cell, as an expression of `it`.
#define PSGATE_CELL(expression) \
  []([[maybe_unused]] const Subject& it) { return ::psgate::gateway::admin::as_value(expression); }

template <class T>
[[nodiscard]] Value as_value(const T& value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return std::string(value);
  } else {
    return value;
  }
}

template <class Subject>
void add_fields(Row& row, const Cells<Subject>& cells, const Subject& subject) {
  for (const Cell<Subject>& cell : cells) row.fields.push_back({&cell, cell.get(subject)});
}

template <class Subject>
[[nodiscard]] Row row_of(const Cells<Subject>& cells, const Subject& subject) {
  Row row;
  add_fields(row, cells, subject);
  return row;
}

template <class... Tables>
[[nodiscard]] std::vector<const Column*> columns_of(const Tables&... tables) {
  std::vector<const Column*> columns;
  const auto add = [&](const auto& table) {
    for (const Column& column : table) columns.push_back(&column);
  };
  (add(tables), ...);
  return columns;
}

// For rows that are few enough to be made at once.
[[nodiscard]] Reply listing_of(std::string_view heading, std::vector<Row> rows, std::optional<Error> if_no_rows = {});

}  // namespace psgate::gateway::admin
