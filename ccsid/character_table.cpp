#include "ccsid/character_table.hpp"

#include <memory>

#include "ccsid/transcode.hpp"

namespace psgate::ccsid {
namespace {

// To learn a character costs as much as to convert dozens in full, so this bounds the delay to any one call.
constexpr std::size_t most_lessons_in_a_call = 1024;

// The character between the shift bytes, or a single byte that is not one of them.
std::optional<std::string> without_shifts(const std::string& bytes) {
  if (bytes.size() == 4 && bytes.front() == shift_out && bytes.back() == shift_in) return bytes.substr(1, 2);
  if (bytes.size() == 1 && bytes.front() != shift_out && bytes.front() != shift_in) return bytes;
  return std::nullopt;
}

}  // namespace

CharacterTable::CharacterTable(CodePage from, CodePage to)
    : from_(from),
      to_(to),
      source_(Converter::find(from)),
      target_(Converter::find(to)),
      spellings_(source_->layout() == Layout::single_byte ? first_pair_slot : slot_count),
      tried_(spellings_.size()) {
  if (source_->layout() == Layout::utf8 && !target_->shifts()) learn_ascii();
  if (source_->layout() != Layout::lead_bytes) return;
  for (std::size_t byte = 0; byte < leads_.size(); ++byte) {
    leads_[byte] = source_->unfinished_size(std::string(1, static_cast<char>(byte))) > 0;
  }
}

void CharacterTable::learn_ascii() {
  constexpr std::size_t ascii_count = 0x80;
  lessons_left_ = ascii_count;
  for (std::size_t byte = 0; byte < ascii_count; ++byte) {
    if (!learn(byte, std::string(1, static_cast<char>(byte))) || spellings_[byte].size() != 1) return;
  }
  ascii_is_narrow_ = true;
}

std::optional<std::string> CharacterTable::spell(std::string_view character) const {
  std::string alone(character);
  if (source_->shifts() && character.size() == 2) alone = shift_out + alone + shift_in;
  auto bytes = transcode_exactly(alone, from_, to_);
  if (!bytes || source_->unfinished_size(alone) > 0) return std::nullopt;
  std::size_t ignored = 0;
  if (target_->may_continue_sequence(source_->decode(alone, ignored))) return std::nullopt;
  return target_->shifts() ? without_shifts(*bytes) : bytes;
}

[[gnu::cold, gnu::noinline]] bool CharacterTable::learn(std::size_t slot, std::string_view character) {
  if (tried_[slot] || lessons_left_ == 0) return false;
  --lessons_left_;
  tried_[slot] = true;
  const auto bytes = spell(character);
  if (!bytes || bytes->empty() || bytes->size() > Spelling::longest) return false;
  spellings_[slot] = Spelling(*bytes);
  return true;
}

// Writes a whole word with no tests, and keeps as much of that as came from ASCII.
std::size_t CharacterTable::write_ascii(const Spelling* spellings, const char* word, char*& out) {
  const std::size_t count = ascii_in_word(word);
#pragma GCC unroll 8
  for (std::size_t at = 0; at < word_size; ++at) spellings[byte_at(word + at)].write(out + at);
  out += count;
  return count;
}

// Gives the end of what it wrote, or null.
template <Layout source_layout, bool target_shifts>
[[gnu::flatten, gnu::noinline]] char* CharacterTable::write(std::string_view text, char* out) {
  std::size_t width = 1;  // Of the run that is being written, if the target shifts.
  // Members are copied because, for all that the compiler knows, each write might change them.
  const Spelling* const spellings = spellings_.data();
  const auto take_ascii = [&](const char* word) { return write_ascii(spellings, word, out); };
  const auto take = [&](std::size_t slot, std::string_view character) {
    Spelling spelling = spellings[slot];
    if (target_shifts ? spelling.size() != width : spelling.size() == 0) [[unlikely]] {
      if (spelling.size() == 0 && !learn(slot, character)) return false;
      spelling = spellings[slot];
      if (target_shifts && spelling.size() != width) *out++ = width == 1 ? shift_out : shift_in;
      width = spelling.size();
    }
    spelling.write(out);
    out += spelling.size();
    return true;
  };
  bool whole = false;
  if constexpr (source_layout == Layout::single_byte) whole = read_single_bytes(text, take);
  if constexpr (source_layout == Layout::lead_bytes) whole = read_with_lead_bytes(text, leads_, take);
  if constexpr (source_layout == Layout::shifted) whole = read_shifted(text, take);
  if constexpr (source_layout == Layout::utf8)
    whole = read_utf8(text, take, !target_shifts && ascii_is_narrow_, take_ascii);
  if constexpr (source_layout == Layout::utf16) whole = read_pairs(text, take);
  if (target_shifts && width == 2) *out++ = shift_in;
  return whole ? out : nullptr;
}

template <bool target_shifts>
char* CharacterTable::write_from_any_layout(std::string_view text, char* out) {
  switch (source_->layout()) {
    case Layout::single_byte:
      return write<Layout::single_byte, target_shifts>(text, out);
    case Layout::lead_bytes:
      return write<Layout::lead_bytes, target_shifts>(text, out);
    case Layout::shifted:
      return write<Layout::shifted, target_shifts>(text, out);
    case Layout::utf8:
      return write<Layout::utf8, target_shifts>(text, out);
    case Layout::utf16:
      return write<Layout::utf16, target_shifts>(text, out);
    case Layout::other:
      break;
  }
  return nullptr;
}

bool CharacterTable::translate(std::string_view text, std::string& translated) {
  lessons_left_ = most_lessons_in_a_call;
  // A byte becomes three at most, counting a shift byte before it. The last Spelling is written whole.
  const auto room = std::make_unique_for_overwrite<char[]>(3 * text.size() + sizeof(Spelling));
  char* end = target_->shifts() ? write_from_any_layout<true>(text, room.get())
                                : write_from_any_layout<false>(text, room.get());
  if (end == nullptr) return false;
  translated.append(room.get(), static_cast<std::size_t>(end - room.get()));
  return true;
}

}  // namespace psgate::ccsid
