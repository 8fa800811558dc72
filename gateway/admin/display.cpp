#include "gateway/admin/display.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "codec/text.hpp"
#include "gateway/admin/foreign.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/unsupported.hpp"
#include "gateway/admin/words.hpp"

namespace psgate::gateway::admin {
namespace {

using Form = broker::Syntax::Form;
using Texts = std::vector<std::string>;

constexpr std::int32_t all_attributes = 1009;

struct Filter {
  const Column* column;
  std::string operation;
  Value value;

  [[nodiscard]] bool passes(const Value& actual) const {
    if (const auto* list = std::get_if<Texts>(&actual)) {
      // As in MQ, it is enough that one of a pair of indicators passes.
      if (column->syntax.form == Form::numbers) {
        return std::ranges::any_of(*list, [&](const std::string& item) {
          const auto number = codec::parse_number<std::int64_t>(item);
          return number && passes(*number);
        });
      }
      const std::string& wanted = std::get<Texts>(value).front();
      const bool found = std::ranges::any_of(*list, [&](const std::string& item) {
        return operation.ends_with('G') ? NamePattern(wanted).matches(item) : item == wanted;
      });
      return found == operation.starts_with("CT");
    }
    if (is_among(operation, "LK NL")) {
      return NamePattern(std::get<std::string>(value)).matches(std::get<std::string>(actual)) == (operation == "LK");
    }
    return is_among(operation, actual < value ? "LT LE NE" : actual == value ? "LE EQ GE" : "GE GT NE");
  }
};

std::string_view operations_for(const broker::Syntax& syntax) {
  if (syntax.is_list()) return "CT EX CTG EXG";
  if (syntax.form == Form::number || syntax.form == Form::numbers) return "LT LE EQ NE GE GT";
  return syntax.form == Form::name || syntax.form == Form::text ? "LT LE EQ NE GE GT LK NL" : "EQ NE";
}

const Column* column_named(const Layout& layout, const Term& term) {
  const auto found = std::ranges::find_if(layout.columns, [&](const Column* column) { return names(term, *column); });
  return found != layout.columns.end() ? *found : nullptr;
}

// WHERE(keyword operation value). A PCF filter has its selector and value typed.
Result<Filter> filter_of(const Layout& layout, const Term& where) {
  if (!where.values || where.values->size() != 3) {
    return fault(where, Reason::parm_syntax_error,
                 "WHERE takes a keyword, an operator and a value, as in WHERE(CURDEPTH GT 0)");
  }
  const Texts& parts = *where.values;
  Term subject{where.offset, parts[0], Texts{parts[2]}, where.selector, where.typed};
  const Column* column = column_named(layout, subject);
  if (column == nullptr) return unknown(subject);
  if (!is_among(parts[1], operations_for(column->syntax))) {
    return fault(where, where.typed ? Reason::filter_error : Reason::parm_syntax_error, "{} is compared by one of {}",
                 column->keyword, operations_for(column->syntax));
  }
  if (column->syntax.form == Form::flag && is_among(parts[2], "YES NO"))
    return Filter{column, parts[1], std::int64_t{parts[2] == "YES" ? 1 : 0}};
  if (column->syntax.form == Form::flag) subject = {where.offset, parts[2], std::nullopt, where.selector, where.typed};
  PSGATE_TRY(Value value, value_of(*column, subject));
  if (auto* list = std::get_if<Texts>(&value)) list->resize(1);
  return Filter{column, parts[1], std::move(value)};
}

// TYPE(ALL), SUBTYPE(USER) and so on, with their numbers in PCF.
bool selects_all(const Term& term) {
  if (!term.typed)
    return term.values->size() == 1 &&
           (term.values->front() == "ALL" || (term.keyword == "SUBTYPE" && term.values->front() == "USER"));
  constexpr std::pair<std::int32_t, std::int64_t> alls[] = {{20, 1001}, {208, 2},   {1314, 0}, {1274, -1},
                                                            {1289, -1}, {1289, -2}, {1511, 5}};
  return std::ranges::any_of(
      alls, [&](const auto& all) { return all.first == term.selector && Value(all.second) == *term.typed; });
}

struct Selection {
  std::vector<Filter> filters;
  std::set<const Column*> shown;
  std::string_view keys;
  bool all = false, names_attributes = false;
  std::vector<std::string> ignored, impossible;  // Terms that psgate lacks: those that it can do without, and filters.

  [[nodiscard]] std::optional<Row> apply(Row row) const {
    for (const Filter& filter : filters) {
      const auto field = std::ranges::find(row.fields, filter.column, &Field::column);
      if (field == row.fields.end() || !filter.passes(field->value)) return std::nullopt;
    }
    const auto is_key = [&](const Field& field) {
      return field.column->keyword.empty() || is_among(field.column->keyword, keys);
    };
    std::erase_if(row.fields,
                  [&](const Field& field) { return !all && !is_key(field) && !shown.contains(field.column); });
    // The keys in their own order, and then the others in that of their table.
    const std::string order = fmt::format(" {} ", keys);
    std::multimap<std::size_t, Field> sorted;
    for (Field& field : row.fields)
      sorted.emplace(order.find(fmt::format(" {} ", field.column->keyword)), std::move(field));
    row.fields.clear();
    for (auto& [place, field] : sorted) row.fields.push_back(std::move(field));
    return row;
  }
};

// False unless the term has a keyword or a value that MQ has and psgate lacks.
bool take_unsupported(const Request& request, const Layout& layout, const Term& term, Selection& selection) {
  const Texts parts = term.values.value_or(Texts());
  const bool is_where = term.keyword == "WHERE";
  if (term.selector != 0 || (is_where ? parts.size() != 3 : parts.size() > 1)) return false;
  if (is_where && !is_among(parts[1], "LT LE EQ NE GE GT LK NL CT EX CTG EXG")) return false;
  const std::string &object = request.object.keyword, &keyword = is_where ? parts[0] : term.keyword;
  const std::string value(codec::trim_padding(parts.empty() ? std::string_view() : parts.back()));
  const std::string written = term.values ? fmt::format("{}({})", term.keyword, fmt::join(parts, " ")) : keyword;
  const Column* column = column_named(layout, {.keyword = keyword});
  const bool widens = keyword == "QSGDISP" && !value.empty() && !is_among(value, "QMGR SHARED");
  if ((column == nullptr || widens) && unsupported::is_keyword("DISPLAY", object, keyword)) {
    const bool selects = is_where || !unsupported::keeps_all_rows(keyword, value);
    (selects ? selection.impossible : selection.ignored).push_back(written);
    selection.names_attributes |= !term.values;
    return true;
  }
  const bool is_known = column != nullptr && std::ranges::count(column->syntax.words, value, &broker::Word::text) > 0;
  if (is_known || unsupported::find_value(object, keyword, value) == nullptr) return false;
  // No row has that value.
  if (is_where && parts[1] == "NE") {
    selection.shown.insert(column);
  } else {
    selection.impossible.push_back(written);
  }
  return true;
}

Result<Selection> selection_of(const Request& request, const Layout& layout) {
  Selection selection{.keys = layout.keys};
  for (const Term& term : request.rest) {
    if (take_unsupported(request, layout, term, selection)) continue;
    const Column* column = column_named(layout, term);
    const bool has_value = term.values || term.typed;
    if (term.keyword == "WHERE" && term.values == Texts{"SUBTYPE", "EQ", "USER"}) continue;  // There are no others.
    if (term.keyword == "WHERE") {
      PSGATE_TRY(selection.filters.emplace_back(), filter_of(layout, term));
      column = selection.filters.back().column;
    } else if (term.keyword == "ALL" || term.selector == all_attributes) {
      selection.all = true;
    } else if (column == nullptr && (term.selector == 0 || has_value)) {
      return unknown(term);
    } else if (!has_value) {
      selection.names_attributes = true;  // PCF may ask for an attribute that psgate lacks, and then gets the others.
    } else if (!selects_all(term)) {
      PSGATE_TRY(Value value, value_of(*column, term));
      if (column->syntax.is_list()) return unknown(term);
      const bool is_generic = std::holds_alternative<std::string>(value) && column->syntax.form != Form::bytes;
      selection.filters.push_back({column, is_generic ? "LK" : "EQ", std::move(value)});
    }
    selection.shown.insert(column);
  }
  selection.all |= layout.shows_all_by_default && !selection.names_attributes;
  return selection;
}

}  // namespace

Result<Reply> narrow(const Request& request, const Layout& layout, Reply listing) {
  PSGATE_TRY(Selection selection, selection_of(request, layout));
  if (!selection.ignored.empty()) listing.notes.push_back(note_of_ignoring(selection.ignored));
  if (!selection.impossible.empty()) {
    listing.notes.push_back(
        fmt::format("listed nothing, since this is unsupported: {}", fmt::join(selection.impossible, " ")));
    return Reply{.notes = std::move(listing.notes)};
  }
  listing.row = [whole = std::move(listing.row), selection = std::move(selection)](std::size_t index) {
    std::optional<Row> row = whole(index);
    return row ? selection.apply(std::move(*row)) : std::nullopt;
  };
  return listing;
}

Reply listing_of(std::string_view heading, std::vector<Row> rows, std::optional<Error> if_no_rows) {
  const std::size_t count = rows.size();
  return {
      heading, {}, count, [rows = std::move(rows)](std::size_t index) { return rows[index]; }, std::move(if_no_rows)};
}

}  // namespace psgate::gateway::admin
