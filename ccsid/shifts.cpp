#include "ccsid/shifts.hpp"

namespace psgate::ccsid {

std::string close_shift(std::string_view text) {
  const auto open = text.rfind(shift_out);
  if (open == std::string_view::npos || text.find(shift_in, open) != std::string_view::npos) return std::string(text);
  const std::size_t run_size = text.size() - open;
  if (run_size < 4) return std::string(text.substr(0, open));
  return std::string(text.substr(0, text.size() - 1 - run_size % 2)) + shift_in;
}

std::optional<std::size_t> find_unpaired_shift(std::string_view text) {
  std::optional<std::size_t> open;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == shift_out) {
      if (open) return at;
      open = at;
    } else if (text[at] == shift_in) {
      if (!open || (at - *open) % 2 == 0) return at;
      open.reset();
    }
  }
  return open;
}

}  // namespace psgate::ccsid
