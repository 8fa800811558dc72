#include "broker/selector/like.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>
#include <map>

namespace psgate::broker {
namespace {

constexpr char any_run = '\xFF', any_one = '\xFE';
constexpr std::size_t nowhere = std::string_view::npos, one_word = 64;

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

std::string_view take_character(std::string_view& text) {
  std::size_t size = std::min<std::size_t>(1, text.size());
  while (size < text.size() && !starts_character(text[size])) ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(size);
  return character;
}

std::size_t length_of(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

// Removes the part from the start of the text, if it is there.
bool take_part(std::string_view& text, std::string_view part) {
  for (const char wanted : part) {
    if (text.empty() || (wanted != any_one && wanted != text.front())) return false;
    wanted == any_one ? void(take_character(text)) : text.remove_prefix(1);
  }
  return true;
}

bool take_last_part(std::string_view& text, std::string_view part) {
  for (auto wanted = part.rbegin(); wanted != part.rend(); ++wanted) {
    while (*wanted == any_one && text.size() > 1 && !starts_character(text.back())) text.remove_suffix(1);
    if (text.empty() || (*wanted != any_one && *wanted != text.back())) return false;
    text.remove_suffix(1);
  }
  return true;
}

// The shift-and algorithm: bit N says that the first N + 1 characters of the part end here.
template <std::size_t widest>
class PartFinder {
 public:
  explicit PartFinder(std::string_view part) {
    Bits any;
    for (rest_ = part; !rest_.empty() && width_ < widest; ++width_) {
      const std::string_view character = take_character(rest_);
      const auto first = static_cast<unsigned char>(character.front());
      (character.front() == any_one ? any
       : character.size() == 1      ? of_byte_.at(first)
                                    : of_longer_[character])
          .set(width_);
    }
    for (Bits& places : of_byte_) places |= any;
  }

  bool take_through(std::string_view& whole) const {
    const std::string_view text = whole;
    const Bits last = Bits(1) << (width_ - 1);
    Bits ended;
    for (std::size_t at = 0; at < text.size();) {
      const auto first = static_cast<unsigned char>(text[at]);
      Bits places = of_byte_[first];
      std::size_t size = 1;
      if (first >= 0x80) [[unlikely]] {
        std::string_view from = text.substr(at);
        const std::string_view character = take_character(from);
        size = character.size();
        if (const auto found = of_longer_.find(character); found != of_longer_.end()) places |= found->second;
      }
      at += size;
      ended = (ended << 1 | Bits(1)) & places;
      if ((ended & last).none()) continue;
      if (whole = text.substr(at); take_part(whole, rest_)) return true;
    }
    return false;
  }

 private:
  using Bits = std::bitset<widest>;

  std::size_t width_ = 0;
  std::string_view rest_;  // What the bits have no room for.
  std::array<Bits, 256> of_byte_;
  std::map<std::string_view, Bits> of_longer_;
};

// Removes the text up to the end of the part's first occurrence, if it has one.
bool take_through_part(std::string_view& text, std::string_view part) {
  if (part.find(any_one) != nowhere) {
    return length_of(part) <= one_word ? PartFinder<one_word>(part).take_through(text)
                                       : PartFinder<LikePattern::widest_part>(part).take_through(text);
  }
  if (part.empty() || text.empty()) return part.empty();
  // Unlike string_view::find(), the C library's search is linear.
  const void* found = ::memmem(text.data(), text.size(), part.data(), part.size());
  if (found == nullptr) return false;
  text.remove_prefix(static_cast<std::size_t>(static_cast<const char*>(found) - text.data()) + part.size());
  return true;
}

std::string_view take_until_run(std::string_view& parts) {
  const std::string_view part = parts.substr(0, parts.find(any_run));
  parts.remove_prefix(std::min(part.size() + 1, parts.size()));
  return part;
}

// What lies between the first % and the last.
std::string_view middle_of(std::string_view parts) {
  const std::size_t first = parts.find(any_run), last = parts.rfind(any_run);
  return first == last ? std::string_view() : parts.substr(first + 1, last - first - 1);
}

}  // namespace

LikePattern::LikePattern(std::string_view pattern, std::string_view escape) {
  while (!pattern.empty()) {
    const std::string_view character = take_character(pattern);
    if (character == escape && !pattern.empty()) {
      parts_ += take_character(pattern);
    } else if (character == "%" || character == "_") {
      parts_ += character == "%" ? any_run : any_one;
    } else {
      parts_ += character;
    }
  }
}

// Taking each part at its first occurrence leaves the most text for the others, so nothing is ever tried again.
bool LikePattern::matches(std::string_view text) const {
  const std::string_view parts = parts_;
  const std::size_t first = parts.find(any_run);
  if (!take_part(text, parts.substr(0, first))) return false;
  if (first == nowhere) return text.empty();
  if (!take_last_part(text, parts.substr(parts.rfind(any_run) + 1))) return false;
  for (std::string_view middle = middle_of(parts); !middle.empty();) {
    if (!take_through_part(text, take_until_run(middle))) return false;
  }
  return true;
}

std::size_t LikePattern::searches() const {
  constexpr std::size_t cost_of_wide = 8;
  return middle_of(parts_).empty() ? 0 : widest_with_any_one() <= one_word ? 1 : cost_of_wide;
}

std::size_t LikePattern::widest_with_any_one() const {
  std::size_t widest = 0;
  for (std::string_view middle = middle_of(parts_); !middle.empty();) {
    const std::string_view part = take_until_run(middle);
    if (part.find(any_one) != nowhere) widest = std::max(widest, length_of(part));
  }
  return widest;
}

}  // namespace psgate::broker
