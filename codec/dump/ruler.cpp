// The trace form that has a ruler of column numbers above its rows, and no offsets.
#include "codec/dump/layout.hpp"
#include "codec/dump/row.hpp"

namespace psgate::codec::dump {
namespace {

constexpr std::size_t row_size = 16;

bool is_ruler(std::string_view line) {
  for (const char column : std::string_view("0123456789ABCDEF")) {
    if (take_word(line) != std::string_view(&column, 1)) return false;
  }
  return true;
}

class RulerReader {
 public:
  explicit RulerReader(Sink& sink) : sink_(sink) {}

  void read(const Line& line) {
    if (is_ruler(line.text)) {
      finish();
      draft_ = sink_.start("trace", line.number);
      last_row_line_ = 0;
    } else if (draft_ && !line.text.empty()) {
      if (last_row_line_ != 0) sink_.pass_over(line.text, line.number);
      read_row(parse_groups(line.text), line.number);
      if (draft_->failed()) finish();
    }
  }

  void finish() {
    if (draft_) sink_.deliver(*draft_);
  }

 private:
  void read_row(const Row& row, std::size_t line) {
    const bool sound = !row.bytes.empty() && (row.text.empty() || row.text.starts_with(':'));
    if (sound && last_row_line_ != 0) {
      draft_->fail(last_row_line_, "this line is not a whole row, yet more rows follow");
    } else if (sound) {
      draft_->append(row.bytes, line);
    } else if (last_row_line_ == 0 && row.group_digits == 8 && row.text.find(" : ") != npos) {
      draft_->fail(line, fmt::format("expected hex digits at {}", quoted(row.text)));
    }
    if (last_row_line_ == 0 && (!sound || row.bytes.size() != row_size)) last_row_line_ = line;
  }

  Sink& sink_;
  std::optional<Draft> draft_;
  std::size_t last_row_line_ = 0;  // Of the short row or other text that ended the rows, if any has.
};

std::optional<std::size_t> find_ruler(std::string_view head) {
  return find_line(head, [](std::string_view line, std::string_view rest) {
    if (!is_ruler(line)) return false;
    // Hex editors put a ruler above rows that do have offsets.
    const Row row = parse_groups(take_filled_line(rest));
    return !row.bytes.empty() && row.bytes.size() <= row_size && (row.text.empty() || row.text.starts_with(':'));
  });
}

}  // namespace

const Layout ruler_layout{find_ruler, read_lines<RulerReader>};

}  // namespace psgate::codec::dump
