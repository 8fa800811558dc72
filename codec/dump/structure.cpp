#include "codec/dump/structure.hpp"

#include "codec/chain.hpp"
#include "codec/dump/scan.hpp"
#include "codec/reader.hpp"

namespace psgate::codec::dump {
namespace {

using namespace std::string_view_literals;

struct EyeCatcher {
  std::string_view ascii, ebcdic, format;
};

constexpr auto eye_catchers = std::to_array<EyeCatcher>({
    {"MD  ", "\xD4\xC4\x40\x40", formats::none},
    {"RFH ", "\xD9\xC6\xC8\x40", Rfh2::format},
    {"DLH ", "\xC4\xD3\xC8\x40", Dlh::format},
    {"XQH ", "\xE7\xD8\xC8\x40", Xqh::format},
    {"MDE ", "\xD4\xC4\xC5\x40", Mde::format},
    {"EPH ", "\xC5\xD7\xC8\x40", Eph::format},
    {"CIH ", "\xC3\xC9\xC8\x40", Cih::format},
    {"IIH ", "\xC9\xC9\xC8\x40", Iih::format},
    {"WIH ", "\xE6\xC9\xC8\x40", Wih::format},
    {"RMH ", "\xD9\xD4\xC8\x40", Rmh::format},
    {"TM  ", "\xE3\xD4\x40\x40", formats::trigger},
});

const EyeCatcher* eye_catcher_of(ByteView bytes) {
  if (bytes.size() < 4 || (bytes[3] != ' ' && bytes[3] != '\x40')) return nullptr;
  const auto* found = std::ranges::find_if(eye_catchers, [bytes](const EyeCatcher& known) {
    return bytes.starts_with(known.ascii) || bytes.starts_with(known.ebcdic);
  });
  return found == eye_catchers.end() ? nullptr : found;
}

// Of a structure with an eye-catcher. An MQMD has no Format.
std::optional<Label> own_label(ByteView bytes) {
  constexpr std::int32_t international_ebcdic = 500;
  const EyeCatcher* known = eye_catcher_of(bytes);
  if (known == nullptr) return std::nullopt;
  const ByteView version = bytes.substr(4, 4);
  const bool big = version == "\0\0\0\1"sv || version == "\0\0\0\2"sv;
  if (!big && version != "\1\0\0\0"sv && version != "\2\0\0\0"sv) return std::nullopt;
  const bool is_rfh1 = known->format == Rfh2::format && version.find('\1') != npos;
  return Label{std::string(is_rfh1 ? Rfh::format : known->format),
               {big ? encodings::big_endian : encodings::little_endian,
                bytes.starts_with(known->ebcdic) ? international_ebcdic : ccsids::latin1}};
}

// PCF has no eye-catcher, but a small Type and then a StrucLength of 36.
bool starts_as_pcf(ByteView bytes) {
  return bytes.size() >= 8 && ((bytes.starts_with("\0\0\0"sv) && bytes.substr(4, 4) == "\0\0\0\x24"sv) ||
                               bytes.substr(1, 7) == "\0\0\0\x24\0\0\0"sv);
}

bool surely_starts_as_pcf(ByteView bytes) {
  if (bytes.size() < 16 || !starts_as_pcf(bytes)) return false;
  Reader reader(bytes, {bytes[4] == '\0' ? encodings::big_endian : encodings::little_endian});
  std::array<std::uint32_t, 6> words{};  // Those that are not there stay 0.
  for (std::uint32_t& word : words) reader.integer("", word);
  const auto [type, length, version, command, sequence, control] = words;
  return type >= 1 && type <= 32 && version >= 1 && version <= 3 && command < 0x1000 && sequence < 0x100000 &&
         control <= 1;
}

}  // namespace

bool starts_as_mq_structure(ByteView bytes) { return eye_catcher_of(bytes) != nullptr || starts_as_pcf(bytes); }

bool surely_starts_as_mq_structure(ByteView bytes) { return own_label(bytes) || surely_starts_as_pcf(bytes); }

std::optional<Coding> md_coding(ByteView bytes) {
  const auto label = own_label(bytes);
  return label && label->format.empty() ? std::optional(label->coding) : std::nullopt;
}

std::size_t read_md(ByteView bytes, Draft& draft) {
  Reader reader(bytes, *md_coding(bytes));
  auto md = read<Md>(reader);
  if (!md) {
    draft.fail(draft.message.line, fmt::format("{} {}", md.error().field, md.error().detail));
    return 0;
  }
  draft.message.md = std::move(*md);
  draft.message.md_coding = reader.coding();
  draft.message.md_bytes = bytes.substr(0, reader.offset());
  return reader.offset();
}

Reach reach_of(ByteView bytes) {
  auto label = own_label(bytes);
  if (!label) return surely_starts_as_pcf(bytes) ? Reach::body : Reach::no_structure;
  if (label->format.empty()) {
    Reader reader(bytes, label->coding);
    const auto md = read<Md>(reader);
    if (!md) return Reach::inside_headers;
    bytes = reader.rest();
    label = Label{md->next.format, own_label(bytes).value_or(*label).coding};
  }
  const Chain chain = read_chain({*label, bytes});
  if (chain.error) return chain.error->truncated ? Reach::inside_headers : Reach::body;
  if (!chain.body.data.empty()) return Reach::body;
  const std::string& format = chain.body.label.format;
  return is_pcf(format) || format == formats::trigger ? Reach::inside_headers : Reach::end_of_headers;
}

bool MessageEnd::lies_between(ByteView so_far, ByteView next) {
  // The count keeps the work linear.
  if (!surely_starts_as_mq_structure(next) || ++headers_met_ > max_headers) return false;
  const Reach reach = reach_of(so_far);
  return reach == Reach::body || (reach == Reach::end_of_headers && (!md_coding(so_far) || md_coding(next)));
}

}  // namespace psgate::codec::dump
