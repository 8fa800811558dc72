#include "gateway/clients.hpp"

#include "gateway/mqi/application.hpp"

namespace psgate::gateway {

std::size_t Clients::cut_off(std::string_view cause, const std::function<bool(const Application&)>& pick) {
  std::size_t count = 0;
  for (auto next = applications.begin(); next != applications.end();) {
    const auto [id, application] = *next;
    if (pick(*application)) {
      application->peer.cut_off(cause);
      ++count;
    }
    next = applications.upper_bound(id);
  }
  return count;
}

}  // namespace psgate::gateway
