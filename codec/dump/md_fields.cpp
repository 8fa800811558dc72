#include "codec/dump/md_fields.hpp"

#include <boost/endian/conversion.hpp>

#include "codec/dump/scan.hpp"

namespace psgate::codec::dump {
namespace {

struct Setter {
  std::string_view name, value;
  FieldOutcome outcome = FieldOutcome::unknown_name;
  bool reverses_integers = false;

  template <class Integer>
  void integer(std::string_view field, Integer& target) {
    if (field != name) return;
    const auto number = parse_number<std::int32_t>(trimmed(value));
    if (!accept(number.has_value())) return;
    target = static_cast<Integer>(reverses_integers ? boost::endian::endian_reverse(*number) : *number);
  }
  static void eye_catcher(std::string_view /*id*/) {}
  void version(std::int32_t& target, std::int32_t /*lowest*/, std::int32_t /*highest*/) { integer("Version", target); }
  template <std::size_t Size>
  void bytes(std::string_view field, ByteArray<Size>& target) {
    if (field != name) return;
    std::string_view digits = trimmed(value);
    Bytes decoded;
    take_hex(digits, decoded);
    if (accept(digits.empty() && decoded.size() <= Size)) std::ranges::copy(decoded, target.begin());
  }
  void text(std::string_view field, std::string& target, std::size_t /*width*/) {
    if (field != name) return;
    target = trim_padding(value);
    // A listing does not name its own code page, and Latin-1 loses no byte.
    if (!std::ranges::all_of(target, is_printable) && !ccsid::is_valid_utf8(target)) {
      target = decode_text(target, {.ccsid = ccsids::latin1}).value_or("");
    }
    accept(true);
  }
  bool accept(bool good) {
    outcome = good ? FieldOutcome::set : FieldOutcome::bad_value;
    return good;
  }
};

struct Getter {
  std::string_view name;
  std::string value;

  void integer(std::string_view field, std::int32_t source) {
    if (field == name) value = std::to_string(source);
  }
  template <std::size_t Size>
  void bytes(std::string_view field, const ByteArray<Size>& source) {
    if (field == name) value = to_hex(view_of(source));
  }
  void text(std::string_view field, const std::string& source, std::size_t width) {
    if (field == name) value = source + std::string(width - std::min(width, source.size()), ' ');
  }
};

void all_fields(auto& md, auto& io) {
  io.integer("Version", md.version);
  Md::version1_fields(md, io);
  Grouping::fields(md.grouping, io);
}

}  // namespace

FieldOutcome set_field(Md& md, std::string_view name, std::string_view value) {
  if (name == "Version") {
    const auto version = parse_number<std::int32_t>(trimmed(value));
    if (version != 1 && version != 2) return FieldOutcome::bad_value;
  }
  Setter setter{name, value};
  all_fields(md, setter);
  return setter.outcome;
}

FieldOutcome set_field(Dlh& dlh, std::string_view name, std::string_view value) {
  // amqsbcg prints the integers in its own byte order, whichever they have. The Version shows which that was.
  Setter setter{.name = name, .value = value, .reverses_integers = dlh.version == boost::endian::endian_reverse(1)};
  Dlh::fields(dlh, setter);
  return setter.outcome;
}

std::string get_field(const Md& md, std::string_view name) {
  Getter getter{name};
  all_fields(md, getter);
  return std::move(getter.value);
}

void settle_version(Md& md) {
  if (md.grouping != Grouping{}) md.version = 2;
}

}  // namespace psgate::codec::dump
