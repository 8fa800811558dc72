// One ICU converter, with its table's traps closed. Private to this library.
#pragma once

#include <unicode/ucnv.h>

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "ccsid/byte_table.hpp"
#include "ccsid/convert.hpp"
#include "ccsid/pc_chinese.hpp"
#include "ccsid/settings.hpp"

namespace psgate::ccsid {

const Settings& current_settings();
// Changes with each configure(), so that threads drop their cached converters.
extern unsigned settings_generation;

inline bool takes_order_from_encoding(std::int32_t ccsid) {
  return ccsid == 1200 || ccsid == 13488 || ccsid == 17584 || ccsid == 61952;
}

// How text divides into characters.
enum class Layout {
  single_byte,
  lead_bytes,  // Some bytes begin a longer character.
  shifted,     // EBCDIC, with runs of double-byte characters between shift bytes.
  utf8,
  utf16,
  other,  // Such as ISO 2022, in which the meaning of a byte depends on what came before.
};

class Converter {
 public:
  struct Amendment {
    std::int32_t ccsid;
    char16_t character;
    std::string_view code;
  };

  // This thread's converter for the page, or null if there is none.
  static Converter* find(CodePage page) {
    if (page.ccsid <= 0 || page.ccsid > 0xFFFF) return nullptr;
    // It is asked for every structure and every text, so the last answers are kept where they cost no hashing.
    thread_local constinit std::array<Recent, 32> recent{};
    const std::int32_t key = page.little_endian && takes_order_from_encoding(page.ccsid) ? -page.ccsid : page.ccsid;
    Recent& slot = recent[static_cast<std::size_t>(key) % recent.size()];
    return slot.key == key && slot.generation == settings_generation ? slot.converter : refill(slot, key, page);
  }

  // `ccsid` is the first of its family; or 0 for a table that the operator chose, which is taken as it is.
  Converter(UConverter* icu, std::int32_t ccsid);
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

  // Both add the characters they had to substitute to the count.
  std::u16string decode(std::string_view bytes, std::size_t& substituted);
  std::string encode(std::u16string text, std::size_t& substituted);

  // How many bytes at the end are only the start of a character.
  std::size_t unfinished_size(std::string_view bytes);

  // Whether any of these might share one code with the character before it, as U+309A does with some kana in 1399.
  bool may_continue_sequence(std::u16string characters);

  [[nodiscard]] Traits traits() const { return traits_; }
  [[nodiscard]] Layout layout() const { return layout_; }
  // Of Layout::utf16.
  [[nodiscard]] std::endian byte_order() const {
    return ucnv_getType(icu_.getAlias()) == UCNV_UTF16_BigEndian ? std::endian::big : std::endian::little;
  }
  [[nodiscard]] bool shifts() const { return layout_ == Layout::shifted; }

  std::map<const Converter*, ByteTable> byte_tables;  // To the pages that it has been converted to.

 private:
  struct Recent {
    std::int32_t key;
    unsigned generation;
    Converter* converter;
  };
  struct Respelling {
    char16_t from, to;
  };
  static Converter* refill(Recent& slot, std::int32_t key, CodePage page);
  static void respell(std::u16string& text, const std::vector<Respelling>& respellings);
  static void on_undecodable(const void* converter, UConverterToUnicodeArgs* args, const char* code, int32_t size,
                             UConverterCallbackReason reason, UErrorCode* status);
  static void on_unencodable(const void* converter, UConverterFromUnicodeArgs* args, const UChar* units, int32_t size,
                             UChar32 character, UConverterCallbackReason reason, UErrorCode* status);
  void amend(const Amendment& amendment);
  void accept_twins();
  std::string encode_by_icu(const std::u16string& text);

  icu::LocalUConverterPointer icu_;
  std::optional<PcChinese> pc_chinese_;  // If so, it takes ICU's place.
  std::size_t substituted_ = 0;          // Written by ICU's callbacks.
  std::vector<Respelling> after_decoding_, before_encoding_;
  std::vector<Amendment> additions_;  // At codes that the table leaves unassigned.
  bool has_look_alikes_ = false;
  Traits traits_;
  Layout layout_;
  std::optional<std::u16string> sequence_tails_;  // Found when first needed.
};

}  // namespace psgate::ccsid
