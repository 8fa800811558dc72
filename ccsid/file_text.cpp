#include "ccsid/file_text.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

namespace psgate::ccsid {

std::string decode_file(std::string_view bytes) {
  const auto size = static_cast<std::int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_size = 0;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark_size, &status);
  if (encoding == nullptr) return std::string(bytes);
  std::string text;
  return icu::UnicodeString(bytes.data() + mark_size, size - mark_size, encoding).toUTF8String(text);
}

}  // namespace psgate::ccsid
