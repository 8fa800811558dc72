#include "codec/dump/input.hpp"

#include <algorithm>
#include <istream>
#include <utility>

#include "ccsid/file_text.hpp"
#include "codec/dump/scan.hpp"

namespace psgate::codec::dump {

void Input::decode_as_text() {
  if (const std::string_view mark = peek(2); mark == "\xFF\xFE" || mark == "\xFE\xFF") {
    utf16_mark_ = mark;
    const std::string bytes = std::exchange(buffer_, {}).substr(std::exchange(start_, 0) + 2);
    append_decoded(bytes);
  } else {
    skip_if("\xEF\xBB\xBF");
  }
  lines_end_with_cr_ = buffer_.find('\n') == npos && buffer_.find('\r') < buffer_.size() - 1;
  if (lines_end_with_cr_) std::ranges::replace(buffer_, '\r', '\n');
}

void Input::append_decoded(std::string_view bytes) {
  undecoded_ += bytes;
  std::size_t whole = undecoded_.size() & ~std::size_t{1};
  // The first half of a surrogate pair waits for the second.
  if (whole > 0 && (undecoded_[whole - (utf16_mark_[0] == '\xFF' ? 1 : 2)] & 0xFC) == 0xD8) whole -= 2;
  buffer_ += ccsid::decode_file(utf16_mark_ + undecoded_.substr(0, whole));
  undecoded_.erase(0, whole);
}

bool Input::fill() {
  if (more_) {
    if (start_ > buffer_.size() / 2) buffer_.erase(0, std::exchange(start_, 0));
    return more_(buffer_);
  }
  if (stream_ == nullptr || !stream_->good()) return false;
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  read_size_ = std::min(2 * read_size_, chunk_size);
  buffer_.resize(kept + read_size_);
  stream_->read(buffer_.data() + kept, static_cast<std::streamsize>(read_size_));
  buffer_.resize(kept + static_cast<std::size_t>(stream_->gcount()));
  if (!utf16_mark_.empty()) {
    const std::string bytes = buffer_.substr(kept);
    buffer_.resize(kept);
    append_decoded(bytes);
  }
  if (lines_end_with_cr_) std::replace(buffer_.data() + kept, buffer_.data() + buffer_.size(), '\r', '\n');
  return true;
}

std::string_view Input::peek(std::size_t size) {
  while (buffer_.size() - start_ < size && fill()) {
  }
  return std::string_view(buffer_).substr(start_, size);
}

void Input::skip(std::size_t size) {
  const std::string_view skipped = peek(size);
  line_number_ += static_cast<std::size_t>(std::ranges::count(skipped, '\n'));
  start_ += skipped.size();
}

bool Input::skip_if(std::string_view expected) {
  if (peek(expected.size()) != expected) return false;
  skip(expected.size());
  return true;
}

void Input::skip_any_of(std::string_view characters) {
  while (!at_end() && is_one_of(buffer_[start_], characters)) skip(1);
}

std::optional<Line> Input::next_line() {
  std::size_t end = buffer_.find('\n', start_);
  while (end == std::string::npos && buffer_.size() - start_ < longest_line && fill()) {
    end = buffer_.find('\n', start_);
  }
  if (start_ == buffer_.size()) return std::nullopt;

  std::string_view text = std::string_view(buffer_).substr(start_, end - start_);
  const bool ended = end != std::string::npos;
  const bool resumed = std::exchange(inside_line_, !ended && text.size() >= longest_line);
  start_ += text.size() + (ended ? 1 : 0);
  while (text.ends_with('\r')) text.remove_suffix(1);
  return Line{resumed ? text : without_margin(text), ended ? line_number_++ : line_number_, resumed || inside_line_};
}

}  // namespace psgate::codec::dump
