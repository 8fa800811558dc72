#pragma once

#include "codec/pcf.hpp"
#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

struct PcfCommand {
  std::int32_t code;
  std::string_view verb, object;
  std::int32_t name = 0;        // The selector of the object's name,
  std::int32_t attributes = 0;  // of the list of attributes wanted,
  std::int32_t like = 0;        // of the object to copy,
  std::int32_t names = 0;       // and of the list of names to answer with.
};

// The one that does what this MQSC does, with LIKE if it `copies`. Null if there is none.
[[nodiscard]] const PcfCommand* find_pcf_command(std::string_view verb, std::string_view object, bool copies);
// The MQCFOP constant for one of WHERE's operators, or 0.
[[nodiscard]] std::int32_t pcf_operator_of(std::string_view word);

struct Translation {
  std::vector<Term> terms;
  std::int32_t names_selector = 0;  // Set if the names alone are wanted, in one list.
  bool ignore_security = false;
};

// What a PCF command says, as MQSC would.
[[nodiscard]] Result<Translation> translate(const codec::Pcf& pcf, codec::Coding coding);

}  // namespace psgate::gateway::admin
