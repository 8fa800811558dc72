// What each character of one page becomes in another, where either has characters of several bytes. Private to this
// library.
#pragma once

#include <vector>

#include "ccsid/character_readers.hpp"
#include "ccsid/converter.hpp"
#include "ccsid/spelling.hpp"

namespace psgate::ccsid {

// It starts empty, and learns each character from the full conversion when it first meets it. It holds only those that
// are carried exactly, in three bytes or fewer, and in the same way whatever their neighbours are.
class CharacterTable {
 public:
  // Both pages are supported, and neither has Layout::other.
  CharacterTable(CodePage from, CodePage to);

  [[nodiscard]] bool joins(const Converter* source, const Converter* target) const {
    return source == source_ && target == target_;
  }

  // Appends the whole text to `translated`, if the table has or can now learn every character.
  [[nodiscard]] bool translate(std::string_view text, std::string& translated);

 private:
  template <Layout source_layout, bool target_shifts>
  char* write(std::string_view text, char* out);
  template <bool target_shifts>
  char* write_from_any_layout(std::string_view text, char* out);
  static std::size_t write_ascii(const Spelling* spellings, const char* word, char*& out);
  void learn_ascii();
  bool learn(std::size_t slot, std::string_view character);
  [[nodiscard]] std::optional<std::string> spell(std::string_view character) const;

  CodePage from_, to_;
  Converter *source_, *target_;
  LeadBytes leads_{};
  std::vector<Spelling> spellings_;
  std::vector<bool> tried_;
  bool ascii_is_narrow_ = false;  // The source is UTF-8, and the table has each ASCII character as a single byte.
  std::size_t lessons_left_ = 0;
};

}  // namespace psgate::ccsid
