// What an assessment found.
#pragma once

#include <algorithm>
#include <vector>

#include "gateway/admin/finding.hpp"

namespace psgate::gateway::assessment {

using admin::Finding;
using admin::Impact;

struct Item : Finding {
  std::string object;  // Such as CHANNEL(TO.LONDON).
  std::string place;   // A file with a line or a message; empty for a live queue manager.
};

struct Report {
  std::string q_mgr;
  std::size_t commands = 0, messages = 0;  // That were looked at.
  std::vector<Item> items;                 // The gravest first.

  [[nodiscard]] std::size_t count(Impact impact) const {
    return static_cast<std::size_t>(std::ranges::count(items, impact, &Item::impact));
  }
};

// views.cpp
[[nodiscard]] std::string as_text(const Report& report, bool with_harmless);
[[nodiscard]] std::string as_json(const Report& report);
// One page that needs no other file, and runs no script.
[[nodiscard]] std::string as_html(const Report& report);

}  // namespace psgate::gateway::assessment
