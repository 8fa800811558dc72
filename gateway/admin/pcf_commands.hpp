#pragma once

#include "codec/pcf.hpp"
#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

struct Translation {
  std::vector<Term> terms;
  std::int32_t names_selector = 0;  // Set if the names alone are wanted, in one list.
  bool ignore_security = false;
};

// What a PCF command says, as MQSC would.
[[nodiscard]] Result<Translation> translate(const codec::Pcf& pcf, codec::Coding coding);

}  // namespace psgate::gateway::admin
