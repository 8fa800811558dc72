// The pattern of a LIKE, matched in time that is linear in the text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace psgate::broker {

class LikePattern {
 public:
  // A part between two % that holds a _ is found with one bit of state for each of its characters.
  static constexpr std::size_t widest_part = 256;

  // With an empty `escape`, nothing is escaped.
  LikePattern(std::string_view pattern, std::string_view escape);

  [[nodiscard]] bool matches(std::string_view text) const;
  // Whether a match may have to read all of a text, and not only its ends.
  [[nodiscard]] bool searches() const;
  // A wider part still matches rightly, but no longer in linear time.
  [[nodiscard]] bool has_too_wide_part() const;

 private:
  std::string parts_;  // Unescaped, with the wildcards as bytes that UTF-8 never has.
};

}  // namespace psgate::broker
