// One ICU converter, with its table's traps closed. Private to this library.
#pragma once

#include <unicode/ucnv.h>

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

class Converter {
 public:
  struct Amendment {
    std::int32_t ccsid;
    char16_t character;
    std::string_view code;
  };

  // This thread's converter for the page, or null if there is none.
  static Converter* find(CodePage page);

  // `ccsid` is the first of its family; or 0 for a table that the operator chose, which is taken as it is.
  Converter(UConverter* icu, std::int32_t ccsid);
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

  // Both add the characters they had to substitute to the count.
  std::u16string decode(std::string_view bytes, std::size_t& substituted);
  std::string encode(std::u16string text, std::size_t& substituted);

  // How many bytes at the end are only the start of a character.
  std::size_t unfinished_size(std::string_view bytes);

  [[nodiscard]] Traits traits() const { return traits_; }
  [[nodiscard]] bool shifts() const { return ucnv_getType(icu_.getAlias()) == UCNV_EBCDIC_STATEFUL; }
  // Whether a byte that is a character by itself is that character wherever it stands among such bytes.
  [[nodiscard]] bool has_plain_bytes() const;

  std::map<const Converter*, ByteTable> byte_tables;  // To the pages that it has been converted to.

 private:
  struct Respelling {
    char16_t from, to;
  };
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
};

}  // namespace psgate::ccsid
