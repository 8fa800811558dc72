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
  // What a match may cost, in searches through all of a text. None if it reads only the ends.
  [[nodiscard]] std::size_t searches() const;
  // A wider part still matches rightly, but no longer in linear time.
  [[nodiscard]] bool has_too_wide_part() const { return widest_with_any_one() > widest_part; }

 private:
  [[nodiscard]] std::size_t widest_with_any_one() const;
  std::string parts_;  // Unescaped, with the wildcards as bytes that UTF-8 never has.
};

}  // namespace psgate::broker
