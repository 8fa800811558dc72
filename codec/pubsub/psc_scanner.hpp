// The <psc> folder as nearly every program writes it: a flat list of <Name>value</Name>, perhaps with space between.
// Attributes, entities, groups, comments and faults are left to parse_folder().
#pragma once

#include <array>

#include "ccsid/convert.hpp"

namespace psgate::codec {

class PscScanner {
 public:
  static constexpr std::string_view opening = "<psc>", closing = "</psc>";

  // The text must hold no NUL.
  explicit PscScanner(std::string_view xml) {
    if (!xml.starts_with(opening) || !xml.ends_with(closing)) return;
    if (xml.find('&') != std::string_view::npos || !ccsid::is_valid_utf8(xml)) return;
    at_ = xml.data() + opening.size();
    end_ = xml.data() + xml.size() - closing.size();
  }

  // False after the last element, and at one that is not plain. The "</" at end_ stops each search.
  [[nodiscard]] bool next(std::string_view& name, std::string_view& value) {
    if (at_ == nullptr) return false;
    while (kind_of(*at_) == Kind::space) ++at_;
    if (at_[0] != '<' || kind_of(at_[1]) != Kind::letter) return false;
    const char* stop = at_ + 2;
    while (kind_of(*stop) >= Kind::digit) ++stop;
    if (*stop != '>') return false;
    name = {at_ + 1, stop};

    std::string_view rest(stop + 1, end_);
    const std::size_t size = rest.find('<');
    if (size == std::string_view::npos) return false;
    value = {rest.data(), size};
    rest.remove_prefix(size);
    const std::string_view name_and_bracket(name.data(), name.size() + 1);
    if (!rest.starts_with("</") || !rest.substr(2).starts_with(name_and_bracket)) return false;
    at_ = rest.data() + 2 + name_and_bracket.size();
    return true;
  }

  // Whether next() has given all that the folder holds.
  [[nodiscard]] bool finished() const { return at_ != nullptr && at_ == end_; }

 private:
  enum class Kind : std::uint8_t { other, space, digit, letter };

  static Kind kind_of(char byte) {
    static constexpr auto kinds = [] {
      std::array<Kind, 256> all{};
      for (const char space : {' ', '\t', '\r', '\n'}) all[static_cast<std::size_t>(space)] = Kind::space;
      for (std::size_t digit = '0'; digit <= '9'; ++digit) all[digit] = Kind::digit;
      for (std::size_t letter = 0; letter < 26; ++letter) all['A' + letter] = all['a' + letter] = Kind::letter;
      all['_'] = Kind::letter;
      return all;
    }();
    return kinds[static_cast<std::uint8_t>(byte)];
  }

  const char *at_ = nullptr, *end_ = nullptr;
};

}  // namespace psgate::codec
