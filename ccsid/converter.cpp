#include "ccsid/converter.hpp"

#include <unicode/ucnv_cb.h>
#include <unicode/uniset.h>
#include <unicode/usetiter.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>
#include <utility>
#include "ccsid/families.hpp"

namespace psgate::ccsid {
namespace {

// Where IBM's Java client has a character that ICU's table lacks or spells otherwise, and the euro sign that 1370 adds
// to its stand-in. Each CCSID is the first of its family.
constexpr Converter::Amendment amendments[] = {
    {437, u'µ', "\xE6"},      {852, u'¬', "\xAA"},  {860, u'µ', "\xE6"},      {861, u'µ', "\xE6"},
    {862, u'µ', "\xE6"},      {863, u'µ', "\xE6"},  {864, u'\u0651', "\xF1"}, {864, u'\uFEC1', "\xD7"},
    {864, u'\uFEC5', "\xD8"}, {865, u'µ', "\xE6"},  {869, u'·', "\x88"},      {869, u'\u0384', "\xEF"},
    {874, u'€', "\x80"},      {922, u'‾', "\xAF"},  {936, u'€', "\xA2\xE3"},  {936, u'\u2641', "\xA8\x92"},
    {1026, u'ª', "\x9A"},     {1122, u'‾', "\xBC"}, {1370, u'€', "\xA3\xE1"}};

// ICU lacks these pages. Each stand-in is a superset, but for that of 1381, from which its table is made.
std::int32_t stand_in(std::int32_t ccsid) {
  switch (ccsid) {
    case 1027:
      return 5123;
    case PcChinese::ccsid:
      return PcChinese::relative;
    case 1114:
    case 1370:
      return 950;
    default:
      return ccsid;
  }
}

UConverter* open_table(std::int32_t ccsid, UErrorCode& status) {
  const Family* family = family_of(ccsid);
  if (family != nullptr && family->table != nullptr) return ucnv_open(family->table, &status);
  UConverter* own = ucnv_openCCSID(stand_in(ccsid), UCNV_IBM, &status);
  if (U_SUCCESS(status) || family == nullptr) return own;
  status = U_ZERO_ERROR;
  return ucnv_openCCSID(stand_in(family->ccsids.front()), UCNV_IBM, &status);
}

std::unique_ptr<Converter> open(CodePage page) {
  const auto& tables = current_settings().tables;
  const auto chosen = tables.find(page.ccsid);
  UErrorCode status = U_ZERO_ERROR;
  UConverter* icu = nullptr;
  if (chosen != tables.end()) {
    icu = ucnv_open(chosen->second.c_str(), &status);
  } else if (takes_order_from_encoding(page.ccsid)) {
    icu = ucnv_open(page.little_endian ? "UTF-16LE" : "UTF-16BE", &status);
  } else {
    icu = open_table(page.ccsid, status);
  }
  if (U_FAILURE(status)) return nullptr;
  // 1204 and its like write a byte order mark before every piece of text, and compressed Unicode cannot be cut.
  constexpr UConverterType unusable[] = {UCNV_UTF16, UCNV_UTF32, UCNV_SCSU, UCNV_BOCU1, UCNV_UTF7};
  if (std::ranges::count(unusable, ucnv_getType(icu)) > 0) {
    ucnv_close(icu);
    return nullptr;
  }
  const Family* family = family_of(page.ccsid);
  return std::make_unique<Converter>(icu, chosen != tables.end() ? 0
                                          : family != nullptr    ? family->ccsids.front()
                                                                 : page.ccsid);
}

bool writes_byte_order_mark(const UConverter* icu) {
  UErrorCode status = U_ZERO_ERROR;
  return std::string_view(ucnv_getName(icu, &status)).ends_with(",version=1");
}

Layout layout_of(const UConverter* icu) {
  switch (ucnv_getType(icu)) {
    case UCNV_SBCS:
    case UCNV_LATIN_1:
    case UCNV_US_ASCII:
      return Layout::single_byte;
    case UCNV_MBCS:
      return Layout::lead_bytes;
    case UCNV_EBCDIC_STATEFUL:
      return Layout::shifted;
    case UCNV_UTF8:
      return Layout::utf8;
    case UCNV_UTF16_BigEndian:
    case UCNV_UTF16_LittleEndian:
      return writes_byte_order_mark(icu) ? Layout::other : Layout::utf16;
    default:
      return Layout::other;
  }
}

// All but the first unit of each sequence of characters to which the table gives one code.
std::u16string find_sequence_tails(const UConverter* icu) {
  icu::UnicodeSet encodable;
  UErrorCode status = U_ZERO_ERROR;
  ucnv_getUnicodeSet(icu, encodable.toUSet(), UCNV_ROUNDTRIP_AND_FALLBACK_SET, &status);
  std::u16string tails;
  for (icu::UnicodeSetIterator member(encodable); member.nextRange();) {
    if (!member.isString()) continue;
    const icu::UnicodeString& sequence = member.getString();
    tails.append(sequence.getBuffer() + 1, sequence.getBuffer() + sequence.length());
  }
  return tails;
}

Converter* open_once(std::int32_t key, CodePage page) {
  thread_local std::unordered_map<std::int32_t, std::unique_ptr<Converter>> cache;
  thread_local unsigned generation = 0;
  if (std::exchange(generation, settings_generation) != settings_generation) cache.clear();
  const auto [slot, is_new] = cache.try_emplace(key);
  if (is_new) slot->second = open(page);
  return slot->second.get();
}

}  // namespace

// ICU's own callbacks substitute without a trace, and drop invisible characters altogether.
void Converter::on_undecodable(const void* converter, UConverterToUnicodeArgs* args, const char* code, int32_t size,
                               UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;
  auto& self = *static_cast<Converter*>(const_cast<void*>(converter));
  const auto added =
      std::ranges::find(self.additions_, std::string_view(code, static_cast<std::size_t>(size)), &Amendment::code);
  if (added == self.additions_.end()) ++self.substituted_;
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(args, added != self.additions_.end() ? &added->character : u"\uFFFD", 1, 0, status);
}

void Converter::on_unencodable(const void* converter, UConverterFromUnicodeArgs* args, const UChar* units,
                               int32_t /*size*/, UChar32 /*character*/, UConverterCallbackReason reason,
                               UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;
  auto& self = *static_cast<Converter*>(const_cast<void*>(converter));
  *status = U_ZERO_ERROR;
  if (const auto added = std::ranges::find(self.additions_, *units, &Amendment::character);
      added != self.additions_.end()) {
    return ucnv_cbFromUWriteBytes(args, added->code.data(), static_cast<int32_t>(added->code.size()), 0, status);
  }
  ++self.substituted_;
  ucnv_cbFromUWriteSub(args, 0, status);
}

[[gnu::noinline]] Converter* Converter::refill(Recent& slot, std::int32_t key, CodePage page) {
  slot = {key, settings_generation, open_once(key, page)};
  return slot.converter;
}

Converter::Converter(UConverter* icu, std::int32_t ccsid) : icu_(icu), layout_(layout_of(icu)) {
  UErrorCode status = U_ZERO_ERROR;
  ucnv_setToUCallBack(icu, on_undecodable, this, nullptr, nullptr, &status);
  ucnv_setFromUCallBack(icu, on_unencodable, this, nullptr, nullptr, &status);

  // IBM's table for 943 has yen and overline where programs mean backslash and tilde, which ruins paths and JSON.
  if (ccsid == 943) {
    after_decoding_ = {{u'\u00A5', u'\\'}, {u'\u203E', u'~'}};
    before_encoding_ = {{u'\\', u'\u00A5'}, {u'~', u'\u203E'}};
  }
  if (ccsid == 932 || ccsid == 942 || ccsid == 954) before_encoding_ = {{u'\u00A5', u'\\'}, {u'\u203E', u'~'}};
  for (const Amendment& amendment : amendments) {
    if (amendment.ccsid == ccsid) amend(amendment);
  }
  has_look_alikes_ = ccsid != 0 && (ucnv_getMaxCharSize(icu) > 1 || ccsid == 290 || ccsid == 420 || ccsid == 1129);
  if (ccsid == PcChinese::ccsid) {
    std::size_t unassigned = 0;
    pc_chinese_ = PcChinese([&](std::string_view bytes) { return decode(bytes, unassigned); });
  }
  if (ucnv_getMaxCharSize(icu) > 1) accept_twins();

  std::u16string printable(u'~' - u' ' + 1, u' ');
  std::iota(printable.begin(), printable.end(), u' ');
  std::size_t ignored = 0;
  traits_ = {.supported = true,
             .ebcdic = encode(u"A", ignored) == "\xC1",
             .wide = ucnv_getMinCharSize(icu) > 1,
             .extends_ascii = std::ranges::equal(encode(printable, ignored), printable)};
}

void Converter::amend(const Amendment& amendment) {
  std::size_t unassigned = 0;
  const char16_t in_table = decode(amendment.code, unassigned).front();
  if (unassigned > 0) return additions_.push_back(amendment);
  after_decoding_.push_back({in_table, amendment.character});
  before_encoding_.push_back({amendment.character, in_table});
}

// IBM and Microsoft give the same Japanese characters different code points. ICU's fallbacks would bridge them, but
// would also replace many other characters with look-alikes, uncounted.
void Converter::accept_twins() {
  constexpr Respelling twins[] = {{u'\u301C', u'\uFF5E'},
                                  {u'\u2212', u'\uFF0D'},
                                  {u'\u2016', u'\u2225'},
                                  {u'\u2014', u'\u2015'},
                                  {u'\u00A6', u'\uFFE4'}};
  const auto holds = [this](char16_t character) {
    std::size_t substituted = 0;
    encode({character}, substituted);
    return substituted == 0;
  };
  for (const auto [ibm, microsoft] : twins) {
    if (holds(ibm) == holds(microsoft)) continue;
    before_encoding_.push_back(holds(ibm) ? Respelling{microsoft, ibm} : Respelling{ibm, microsoft});
  }
}

bool Converter::may_continue_sequence(std::u16string characters) {
  if (!sequence_tails_) sequence_tails_ = find_sequence_tails(icu_.getAlias());
  respell(characters, before_encoding_);
  return characters.find_first_of(*sequence_tails_) != std::u16string::npos;
}

void Converter::respell(std::u16string& text, const std::vector<Respelling>& respellings) {
  for (const auto [from, to] : respellings) std::ranges::replace(text, from, to);
}

std::u16string Converter::decode(std::string_view bytes, std::size_t& substituted) {
  if (pc_chinese_) return pc_chinese_->decode(bytes, substituted);
  // ICU documents two UTF-16 units a byte as the most that any converter writes.
  std::u16string text(2 * bytes.size(), u'\0');
  UErrorCode status = U_ZERO_ERROR;
  const auto length = ucnv_toUChars(icu_.getAlias(), text.data(), static_cast<int32_t>(text.size()), bytes.data(),
                                    static_cast<int32_t>(bytes.size()), &status);
  text.resize(static_cast<std::size_t>(length));
  substituted += std::exchange(substituted_, 0);
  respell(text, after_decoding_);
  return text;
}

std::size_t Converter::unfinished_size(std::string_view bytes) {
  if (pc_chinese_) return PcChinese::unfinished_size(bytes);
  std::array<char16_t, 1024> discarded{};
  const char* source = bytes.data();
  const char* const end = source + bytes.size();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_resetToUnicode(icu_.getAlias());
  do {
    status = U_ZERO_ERROR;
    char16_t* target = discarded.data();
    ucnv_toUnicode(icu_.getAlias(), &target, target + discarded.size(), &source, end, nullptr, false, &status);
  } while (status == U_BUFFER_OVERFLOW_ERROR);
  substituted_ = 0;
  return static_cast<std::size_t>(std::max(ucnv_toUCountPending(icu_.getAlias(), &status), 0));
}

std::string Converter::encode(std::u16string text, std::size_t& substituted) {
  respell(text, before_encoding_);
  if (pc_chinese_) return pc_chinese_->encode(text, substituted);
  std::string bytes = encode_by_icu(text);
  substituted += substituted_;
  // As IBM's Java client does in these pages, but still counted: a look-alike is of more use than the substitute.
  if (substituted_ > 0 && has_look_alikes_) {
    ucnv_setFallback(icu_.getAlias(), true);
    bytes = encode_by_icu(text);
    ucnv_setFallback(icu_.getAlias(), false);
  }
  substituted_ = 0;
  return bytes;
}

std::string Converter::encode_by_icu(const std::u16string& text) {
  const auto units = static_cast<int32_t>(text.size());
  const int32_t capacity = UCNV_GET_MAX_BYTES_FOR_STRING(units, ucnv_getMaxCharSize(icu_.getAlias()));
  std::string bytes(static_cast<std::size_t>(capacity), '\0');
  UErrorCode status = U_ZERO_ERROR;
  const auto length = ucnv_fromUChars(icu_.getAlias(), bytes.data(), capacity, text.data(), units, &status);
  bytes.resize(static_cast<std::size_t>(length));
  return bytes;
}

}  // namespace psgate::ccsid
