#pragma once

#include "codec/dump/draft.hpp"
#include "codec/dump/row.hpp"

namespace psgate::codec::dump {

// Joins the rows of one message: checks their offsets, expands repeated rows and undoes host-order words.
class RowJoiner {
 public:
  explicit RowJoiner(const Row& first);

  // Whether the row's offset is written as the first one's was.
  [[nodiscard]] bool is_alike(const Row& row) const {
    return row.colon == colon_ && row.offset.size() >= offset_digits_;
  }
  [[nodiscard]] RowHints hints() const { return hints_; }
  [[nodiscard]] bool ended() const { return ended_; }

  void add(const Row& row, std::size_t line, Draft& draft);
  // For a line that holds only `*`.
  void repeat_last_row() { repeating_ = last_row_size_ > 0; }
  void finish(Draft& draft);

 private:
  // One way to read the offsets, and the size of the message if it is the right one.
  struct Reading {
    int radix;
    std::uint64_t size = 0;
  };
  // Expanded at the end, since only later rows may show the radix of `until`.
  struct Repeat {
    std::size_t position, row_size;
    std::string until;
  };

  [[nodiscard]] bool holds_next_row(const Row& row) const;
  bool follow_offset(const Row& row, std::size_t line, Draft& draft);
  void weigh_word_order(const Row& row);
  void expand_repeats(Draft& draft);
  void restore_byte_order(Draft& draft) const;

  bool colon_, od_offsets_, ends_with_length_;
  std::size_t offset_digits_, word_size_;
  RowHints hints_;
  std::vector<Reading> readings_;  // The likeliest first.
  std::vector<Repeat> repeats_;
  std::optional<bool> words_reversed_;
  std::size_t last_row_size_ = 0, last_line_ = 0;
  bool repeating_ = false, ended_ = false;
};

}  // namespace psgate::codec::dump
