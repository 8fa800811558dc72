#include "codec/inspect/text_view.hpp"

#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>

#include "codec/headers.hpp"
#include "codec/inspect/values.hpp"

namespace psgate::codec::inspect {
namespace {

constexpr std::size_t bytes_per_row = 16;
constexpr std::size_t longest_binary_shown = 256;  // Without --hex.

struct Row {
  std::size_t depth;
  std::string name, value;
};

class Printer {
 public:
  Printer(const Inspection& inspection, TextOptions options) : inspection_(inspection), options_(options) {}

  std::string print(std::string_view title) {
    const DumpedMessage& source = inspection_.source;
    line(fmt::format("{}: {} bytes, read as {}{}", title, source.data.size(), source.form,
                     source.line > 0 ? fmt::format(" from line {}", source.line) : ""),
         fmt::emphasis::bold);
    for (const std::string& guess : inspection_.inferred) line("Inferred: " + guess);
    if (inspection_.md) {
      heading("MQMD");
      for (const Field& field : inspection_.md->fields) row({0, field.name, value_of(field)});
    }
    if (!source.properties.empty()) heading("Properties, listed apart");
    for (const auto& [name, value] : source.properties) row({0, name, value});
    for (const Part& part : inspection_.parts) print(part);

    out_ += '\n';
    for (const std::string& warning : inspection_.warnings)
      line("Warning: " + warning, fg(fmt::terminal_color::yellow));
    for (const Fault& fault : inspection_.faults) print(fault);
    for (const std::string& sentence : inspection_.summary) line(sentence, fmt::emphasis::bold);
    return std::move(out_);
  }

 private:
  void print(const Part& part) {
    name_width_ = part.parameters ? 40 : part.type == Xqh::name ? 26 : 20;
    heading(heading_of(part));
    for (const Field& field : part.fields) beside(field, {{0, field.name, value_of(field)}});
    std::size_t shown_to = part.rest.offset;
    if (part.pairs) {
      std::vector<Row> rows;
      for (const auto& [name, value] : *part.pairs) rows.push_back({1, name, in_quotes(value)});
      beside(part.rest, rows);
      shown_to = part.end();
    }
    if (part.folders) {
      for (const Folder& folder : *part.folders) shown_to = print(folder);
    }
    if (part.parameters) print(*part.parameters, part.label.coding, 0, shown_to);
    for (const Field& string : part.strings) row({0, string.name, value_of(string)});
    if (part.jms) {
      std::vector<Row> rows;
      add_rows(*part.jms, 0, rows);
      beside(part.rest, rows);
    } else if (part.text && !options_.hex) {
      print_text(*part.text);
    } else {
      print_bytes({shown_to, part.end() - shown_to}, part.label.coding);
    }
  }

  std::size_t print(const Folder& folder) {
    std::vector<Row> rows;
    if (const Element* root = folder.readable()) add_rows(*root, 0, rows);
    if (!folder.root) rows.push_back({0, folder.salvaged ? "(as written)" : "(not parsed)", folder.xml});
    beside({folder.offset, 4}, {{0, "NameValueLength", std::to_string(folder.size - 4)}}, true);
    beside({folder.offset + 4, folder.size - 4}, rows);
    return folder.end();
  }

  void print(const std::vector<PcfParameter>& parameters, Coding coding, std::size_t depth, std::size_t& shown_to) {
    for (const PcfParameter& parameter : parameters) {
      beside({parameter.offset, parameter.size}, {{depth, title_of(parameter), value_of(parameter, coding)}});
      shown_to = parameter.offset + parameter.size;
      print(parameter.members, coding, depth + 1, shown_to);
    }
  }

  static void add_rows(const Element& element, std::size_t depth, std::vector<Row>& rows) {
    rows.push_back({depth, title_of(element, depth), value_of(element, depth)});
    for (const Element& child : element.children) add_rows(child, depth + 1, rows);
  }

  void print_text(std::string_view text) {
    do {
      const std::string_view one = text.substr(0, text.find('\n'));
      line(fmt::format("  {}", one));
      text.remove_prefix(std::min(one.size() + 1, text.size()));
    } while (!text.empty());
  }

  void print_bytes(Span span, Coding coding) {
    const std::size_t shown = options_.hex ? span.size : std::min(span.size, longest_binary_shown);
    for (std::size_t at = 0; at < shown; at += bytes_per_row) {
      const Span piece{span.offset + at, std::min(bytes_per_row, shown - at)};
      out_ += hex_column(piece) + characters(piece, coding) + '\n';
    }
    if (shown < span.size) line(fmt::format("  and {} more bytes, which --hex shows", span.size - shown));
  }

  void print(const Fault& fault) {
    const Error& error = fault.error;
    const std::vector<std::string> lines = lines_of(fault);
    line(lines.front(), fg(fmt::terminal_color::red) | fmt::emphasis::bold);
    for (const std::string& more : std::span(lines).subspan(1)) line("  " + more);
    if (error.offset) mark(*error.offset);
  }

  // The rows around the offset, with carets under the field that is there.
  void mark(std::size_t offset) {
    const std::size_t size = inspection_.source.data.size();
    if (size == 0) return;
    Span marked{std::min(offset, size - 1), 1};
    Coding coding;
    for (const Part& part : inspection_.parts) {
      if (part.offset > offset) break;
      coding = part.folders && offset >= part.rest.offset ? Coding() : part.label.coding;
      const auto field = std::ranges::find(part.fields, offset, &Field::offset);
      marked.size = field != part.fields.end() ? field->size : part.parameters ? 4 : 1;
    }
    const std::size_t row_start = marked.offset / bytes_per_row * bytes_per_row;
    for (std::size_t at = row_start - std::min(row_start, bytes_per_row); at <= row_start + bytes_per_row && at < size;
         at += bytes_per_row) {
      const Span piece{at, std::min(bytes_per_row, size - at)};
      out_ += hex_column(piece) + characters(piece, coding) + '\n';
      std::string carets(12, ' ');
      for (std::size_t byte = at; byte < std::min(piece.end(), marked.end()); ++byte)
        carets += byte >= marked.offset ? "^^ " : "   ";
      if (carets.find('^') != std::string::npos)
        line(carets.substr(0, carets.size() - 1), fg(fmt::terminal_color::red));
    }
  }

  [[nodiscard]] std::string hex_column(Span span) const {
    std::string digits;
    for (const char byte : inspection_.bytes_of(span))
      fmt::format_to(std::back_inserter(digits), "{:02X} ", static_cast<unsigned char>(byte));
    digits.resize(3 * bytes_per_row + 1, ' ');
    return (span.size > 0 ? fmt::format("  {:>8}  ", span.offset) : std::string(12, ' ')) + styled(digits, tint());
  }

  [[nodiscard]] std::string characters(Span span, Coding coding) const {
    return as_characters(inspection_.bytes_of(span), coding);
  }

  // With --hex, the span's bytes go down the left of the rows.
  void beside(Span span, const std::vector<Row>& rows, bool only_with_hex = false) {
    if (!options_.hex) {
      for (const Row& one : rows) only_with_hex ? void() : row(one);
      return;
    }
    ++tints_used_;
    for (std::size_t index = 0; index < rows.size() || index * bytes_per_row < span.size; ++index) {
      const std::size_t at = std::min(index * bytes_per_row, span.size);
      out_ += hex_column({span.offset + at, std::min(bytes_per_row, span.size - at)});
      if (index < rows.size()) out_ += styled(format_row(rows[index]), tint());
      out_.resize(out_.find_last_not_of(' ') + 1);
      out_ += '\n';
    }
  }

  [[nodiscard]] std::string format_row(const Row& row) const {
    const std::string name = std::string(2 * row.depth, ' ') + printable(row.name);
    return row.value.empty() ? name : fmt::format("{:<{}} {}", name, name_width_, printable(row.value));
  }

  void row(const Row& one) { out_.append("  ").append(format_row(one)) += '\n'; }
  void heading(std::string_view text) {
    out_ += '\n';
    line(text, fmt::emphasis::bold);
  }
  void line(std::string_view text, fmt::text_style style = {}) { out_.append(styled(printable(text), style)) += '\n'; }

  [[nodiscard]] fmt::text_style tint() const {
    constexpr fmt::terminal_color tints[] = {fmt::terminal_color::cyan, fmt::terminal_color::green,
                                             fmt::terminal_color::magenta};
    return fg(tints[tints_used_ % std::size(tints)]);
  }
  [[nodiscard]] std::string styled(std::string text, fmt::text_style style) const {
    return options_.colour ? fmt::format(style, "{}", text) : std::move(text);
  }

  const Inspection& inspection_;
  TextOptions options_;
  std::string out_;
  std::size_t tints_used_ = 0;
  std::size_t name_width_ = 20;
};

}  // namespace

std::string to_text(const Inspection& inspection, std::string_view title, TextOptions options) {
  return Printer(inspection, options).print(title);
}

}  // namespace psgate::codec::inspect
