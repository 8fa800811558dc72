#include "ccsid/settings.hpp"

#include <fmt/core.h>

#include "ccsid/converter.hpp"

namespace psgate::ccsid {
namespace {

Settings settings;

}  // namespace

const Settings& current_settings() { return settings; }
unsigned settings_generation = 0;

tl::expected<void, std::string> configure(Settings wanted) {
  for (const auto& [ccsid, table] : wanted.tables) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer probe(ucnv_open(table.c_str(), &status));
    if (table.empty() || U_FAILURE(status)) {
      return tl::make_unexpected(fmt::format("ICU has no table named '{}' to use for CCSID {}", table, ccsid));
    }
  }
  settings = std::move(wanted);
  ++settings_generation;
  return {};
}

}  // namespace psgate::ccsid
