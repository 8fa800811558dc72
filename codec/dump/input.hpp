#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace psgate::codec::dump {

struct Line {
  std::string_view text;  // Without its margin and its line end.
  std::size_t number = 0;
  bool partial = false;  // One piece of a line too long to hold.
};

// A window that slides over a stream. What it returns is valid until the next call.
class Input {
 public:
  static constexpr std::size_t chunk_size = std::size_t{256} * 1024;
  static constexpr std::size_t longest_line = 16 * chunk_size;

  explicit Input(std::istream& stream) : stream_(&stream) {}
  explicit Input(std::string_view text) : buffer_(text) {}
  // Over text that `more` appends, until it returns false.
  explicit Input(std::function<bool(std::string&)> more) : more_(std::move(more)) {}

  // From here on gives UTF-8 if a byte order mark comes next, and LF for CR if what was peeked at has no LF.
  void decode_as_text();

  // Fewer bytes than asked for only at the end.
  [[nodiscard]] std::string_view peek(std::size_t size);
  void skip(std::size_t size);
  bool skip_if(std::string_view expected);
  void skip_any_of(std::string_view characters);
  [[nodiscard]] bool at_end() { return peek(1).empty(); }

  std::optional<Line> next_line();
  [[nodiscard]] std::size_t line_number() const { return line_number_; }

 private:
  bool fill();
  void append_decoded(std::string_view bytes);

  std::istream* stream_ = nullptr;
  std::function<bool(std::string&)> more_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t line_number_ = 1;
  std::size_t read_size_ = 2048;  // Grows to a chunk, so that a short input costs little.
  bool inside_line_ = false, lines_end_with_cr_ = false;
  std::string utf16_mark_, undecoded_;
};

}  // namespace psgate::codec::dump
