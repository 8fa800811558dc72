#include "codec/error.hpp"

#include <algorithm>

#include "codec/text.hpp"

namespace psgate::codec {
namespace {

struct NamedReason {
  std::int32_t number;
  std::string_view name;
};

constexpr NamedReason reason_names[] = {
#include "codec/reason_names.inc"
};

}  // namespace

std::string_view name_of(Reason reason) {
  const auto number = static_cast<std::int32_t>(reason);
  const auto* found = std::ranges::lower_bound(reason_names, number, {}, &NamedReason::number);
  return found != std::end(reason_names) && found->number == number ? found->name : std::string_view();
}

std::string describe(Reason reason) {
  const auto name = name_of(reason);
  return fmt::format("{} ({})", name.empty() ? "reason" : name, static_cast<std::int32_t>(reason));
}

std::string describe(const Error& error) {
  std::string where = error.field;
  if (error.offset) where += fmt::format("{}at byte {}", where.empty() ? "" : " ", *error.offset);
  std::string line = describe(error.reason);
  for (const auto& part : {where, error.detail}) {
    if (!part.empty()) line += ": " + printable(part);
  }
  return line;
}

}  // namespace psgate::codec
