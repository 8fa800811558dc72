// The CCSIDs that IBM's Java client takes for one character set. Not installed.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace psgate::ccsid {

struct Family {
  std::string_view java_name;
  std::vector<std::int32_t> ccsids;  // Where ICU lacks one of them, it has the table of the first.
  const char* table = nullptr;       // ICU's name for the one that all of them use, if they do not go by number.
};

// Null if the client does not know the CCSID.
[[nodiscard]] const Family* family_of(std::int32_t ccsid);

}  // namespace psgate::ccsid
