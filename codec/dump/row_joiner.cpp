#include "codec/dump/row_joiner.hpp"

#include "codec/dump/scan.hpp"
#include "codec/dump/structure.hpp"

namespace psgate::codec::dump {
namespace {

void reverse_words(Bytes& bytes, std::size_t word_size) {
  for (std::size_t at = 0; at < bytes.size(); at += word_size) {
    std::reverse(bytes.data() + at, bytes.data() + std::min(at + word_size, bytes.size()));
  }
}

}  // namespace

RowJoiner::RowJoiner(const Row& first)
    : colon_(first.colon),
      od_offsets_(first.has_od_offset()),
      ends_with_length_(od_offsets_ || (!colon_ && first.offset.size() == 8 && first.text.starts_with('|'))),
      offset_digits_(first.offset.size()),
      hints_{!first.text.empty(), od_offsets_ && (first.group_digits == 3 || first.group_digits == 6)},
      readings_{{16}, {10}} {
  word_size_ = std::max<std::size_t>(1, first.group_digits / (hints_.octal ? 3 : 2));
  if (od_offsets_ && offset_digits_ == 7) {
    const bool may_be_hexdump = first.group_digits == 4;
    readings_.insert(may_be_hexdump ? readings_.begin() + 1 : readings_.begin(), Reading{8});
  }
}

void RowJoiner::add(const Row& row, std::size_t line, Draft& draft) {
  if (draft.failed()) return;
  last_line_ = line;
  ended_ = !row.colon && row.bytes.empty() && row.text.empty();
  if (!follow_offset(row, line, draft)) return;
  if (repeating_) repeats_.push_back({draft.message.data.size(), last_row_size_, std::string(row.offset)});
  repeating_ = false;
  last_row_size_ = row.bytes.size();
  weigh_word_order(row);
  draft.append(row.bytes, line);
  if (holds_next_row(row)) draft.fail(line, "several rows share this line; put their line ends back");
  if (row.damaged) draft.fail(line, fmt::format("expected hex digits at {}", quoted(row.text)));
}

// Logs and web forms turn a line end into a blank, or into an escape such as #012.
bool RowJoiner::holds_next_row(const Row& row) const {
  if (row.text.size() <= row.bytes.size() + offset_digits_) return false;
  const std::string text = in_small_letters(row.text);
  return std::ranges::any_of(readings_, [&](const Reading& reading) {
    const std::string_view format = reading.radix == 16 ? "{:0{}x}" : reading.radix == 8 ? "{:0{}o}" : "{:0{}}";
    return has_any(text, {fmt::format(fmt::runtime(format), reading.size, offset_digits_) + (colon_ ? ": " : " ")});
  });
}

bool RowJoiner::follow_offset(const Row& row, std::size_t line, Draft& draft) {
  const auto fits = [&](const Reading& reading) {
    const auto offset = parse_digits(row.offset, reading.radix);
    if (!offset) return false;
    if (repeating_) return *offset > reading.size && (ended_ || (*offset - reading.size) % last_row_size_ == 0);
    // The length on the last line leaves out the padding of the last word.
    return *offset <= reading.size && reading.size - *offset < (ended_ && od_offsets_ ? word_size_ : 1);
  };
  if (std::ranges::none_of(readings_, fits)) {
    draft.fail(line, fmt::format("the offset is {} but {} bytes came before it; rows are missing, repeated or altered",
                                 row.offset, readings_.front().size));
    return false;
  }
  std::erase_if(readings_, [&](const Reading& reading) { return !fits(reading); });
  const auto offset_by = [&](const Reading& reading) { return *parse_digits(row.offset, reading.radix); };
  if (!draft.admit(offset_by(*std::ranges::min_element(readings_, {}, offset_by)), line)) return false;
  for (Reading& reading : readings_) reading.size = offset_by(reading) + row.bytes.size();
  return true;
}

// Only the text column tells xxd -e from xxd -g4.
void RowJoiner::weigh_word_order(const Row& row) {
  if (words_reversed_ || word_size_ == 1 || !colon_) return;
  Bytes reversed = row.bytes;
  reverse_words(reversed, word_size_);
  const bool shows_reversed = shows(row.text, reversed);
  if (row.right_aligned || shows_reversed != shows(row.text, row.bytes)) {
    words_reversed_ = row.right_aligned || shows_reversed;
  } else if (!shows_reversed) {
    words_reversed_ = false;
  }
}

void RowJoiner::expand_repeats(Draft& draft) {
  const Reading& reading = readings_.front();
  if (repeats_.empty()) return;
  if (!draft.admit(reading.size, last_line_)) return draft.message.data.resize(repeats_.front().position);
  if (offset_digits_ == 7 && readings_.back().size != reading.size) {
    draft.warn(last_line_, fmt::format("the offsets after '*' were read in base {}, but base {} fits too; od -v and "
                                       "hexdump -v leave no doubt",
                                       reading.radix, readings_[1].radix));
  }
  const ByteView rows = draft.message.data;
  Bytes expanded;
  expanded.reserve(reading.size);
  std::size_t copied = 0;
  for (const Repeat& repeat : repeats_) {
    expanded += rows.substr(copied, repeat.position - copied);
    copied = repeat.position;
    const ByteView row = rows.substr(repeat.position - repeat.row_size, repeat.row_size);
    for (const std::uint64_t until = *parse_digits(repeat.until, reading.radix); expanded.size() < until;) {
      expanded += row;
    }
  }
  draft.message.data = std::move(expanded.append(rows.substr(copied)));
}

void RowJoiner::restore_byte_order(Draft& draft) const {
  Bytes& data = draft.message.data;
  if (word_size_ == 1) return;
  if (!od_offsets_) {
    if (words_reversed_.value_or(false)) reverse_words(data, word_size_);
    if (!words_reversed_ && colon_ && word_size_ > 2 && !data.empty()) {
      draft.warn(last_line_, "the words were read as written; if xxd -e wrote them, each is reversed");
    }
    return;
  }
  Bytes start = data.substr(0, 16);
  reverse_words(start, word_size_);
  // Both orders of PCF's first words are PCF, and then a little-endian machine is the likelier.
  if (!starts_as_mq_structure(start)) {
    if (starts_as_mq_structure(data)) return;
    draft.warn(last_line_, "the words were taken to come from a little-endian machine; hexdump -C leaves no doubt");
  }
  reverse_words(data, word_size_);
}

void RowJoiner::finish(Draft& draft) {
  if (repeating_) draft.fail(last_line_, "no offset follows the '*' after this row; the dump is cut");
  if (ends_with_length_ && !ended_ && !draft.failed()) {
    draft.warn(last_line_, "the line with the total length is missing, so the dump may be cut");
  }
  expand_repeats(draft);
  restore_byte_order(draft);
  if (draft.message.data.size() > readings_.front().size) draft.message.data.resize(readings_.front().size);
}

}  // namespace psgate::codec::dump
