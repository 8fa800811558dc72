// ISPF's hex displays. A record is a line of characters and two of digits, read down (HEX ON) or along (HEX DATA).
#include <deque>

#include "codec/dump/layout.hpp"

namespace psgate::codec::dump {
namespace {

enum class Direction { down, along };

constexpr std::size_t longest_record = 32760, line_number_digits = 6;

bool is_digit_line(std::string_view line) {
  return !line.empty() && line.size() <= longest_record &&
         std::ranges::all_of(line, [](char c) { return is_hex(c) && !is_lower(c); });
}

Bytes record_of(std::string_view upper, std::string_view lower, Direction direction) {
  std::string digits = std::string(upper).append(lower);
  for (std::size_t i = 0; direction == Direction::down && i < upper.size(); ++i) {
    digits[2 * i] = upper[i];
    digits[2 * i + 1] = lower[i];
  }
  return from_hex(digits).value_or("");
}

// Letters and digits are the same in every EBCDIC code page, and outlast lost margins.
std::string alphanumerics_of(std::string text) {
  std::erase_if(text, [](char c) { return !is_alphanumeric(c); });
  return text;
}

// How many letters and digits of the record the line shows; nothing unless that is all of them.
std::optional<std::size_t> agreement(std::string_view characters, ByteView record) {
  const std::string shown = alphanumerics_of(std::string(characters));
  const std::string held = alphanumerics_of(decode_text(record, {.ccsid = 500}).value_or(""));
  if (!shown.ends_with(held)) return std::nullopt;
  const std::size_t margin = shown.size() - held.size();
  return margin == 0 || margin == line_number_digits ? std::optional(held.size()) : std::nullopt;
}

std::optional<Direction> direction_of(std::string_view characters, std::string_view upper, std::string_view lower) {
  if (upper.size() != lower.size() || !is_digit_line(upper) || !is_digit_line(lower)) return std::nullopt;
  for (const Direction direction : {Direction::down, Direction::along}) {
    if (agreement(characters, record_of(upper, lower, direction)) >= std::size_t{2}) return direction;
  }
  if (starts_as_mq_structure(record_of(upper, lower, Direction::down))) return Direction::down;
  return std::nullopt;
}

class IspfReader {
 public:
  explicit IspfReader(Sink& sink) : sink_(sink) {}

  void read(const Line& line) {
    if (!draft_) draft_ = sink_.start("ISPF hex", line.number);
    const std::string_view text = trimmed(line.text);
    if (text.empty() || draft_->delivered) return;
    if (is_digit_line(text)) {
      digits_.push_back({std::string(text), line.number});
      if (digits_.size() == 3) take_record();
    } else {
      take_records();
      characters_ = text;
    }
    if (draft_->failed()) sink_.deliver(*draft_);
  }

  void finish() {
    if (!draft_) return;
    take_records();
    sink_.deliver(*draft_);
  }

 private:
  struct DigitLine {
    std::string text;
    std::size_t number;
  };

  void take_records() {
    while (!digits_.empty()) take_record();
  }

  // A record's characters, or its line number, can look like a line of digits.
  [[nodiscard]] bool starts_with_characters() const {
    if (digits_.size() < 3 || digits_[1].text.size() != digits_[2].text.size()) return false;
    const Bytes record = record_of(digits_[1].text, digits_[2].text, direction_.value_or(Direction::down));
    return agreement(digits_[0].text, record).has_value();
  }

  void take_record() {
    if (starts_with_characters()) {
      characters_ = std::move(digits_[0].text);
      digits_.pop_front();
    }
    if (digits_.size() < 2 || digits_[0].text.size() != digits_[1].text.size()) {
      draft_->fail(digits_[0].number, "a record needs two lines of hex digits of the same length");
      return digits_.clear();
    }
    if (!direction_) direction_ = direction_of(characters_, digits_[0].text, digits_[1].text);
    draft_->append(record_of(digits_[0].text, digits_[1].text, direction_.value_or(Direction::down)),
                   digits_[0].number);
    digits_.erase(digits_.begin(), digits_.begin() + 2);
  }

  Sink& sink_;
  std::optional<Draft> draft_;
  std::optional<Direction> direction_;
  std::string characters_;
  std::deque<DigitLine> digits_;
};

std::optional<std::size_t> find_ispf(std::string_view head) {
  const auto take_text = [](std::string_view& text) { return trimmed(take_filled_line(text)); };
  std::string_view characters;
  while (!head.empty()) {
    const std::string_view line = take_text(head);
    std::string_view rest = head;
    if (is_digit_line(line)) {
      const std::string_view next = take_text(rest);
      // Only the first record counts: somewhere in a long run of plain hex, two lines would pass for one.
      if (direction_of(characters, line, next) || direction_of(line, next, take_text(rest))) return 0;
      break;
    }
    characters = line;
  }
  return std::nullopt;
}

}  // namespace

const Layout ispf_layout{find_ispf, read_lines<IspfReader>};

}  // namespace psgate::codec::dump
