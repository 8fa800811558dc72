// Who may ask, and what answers each path.
#pragma once

#include "gateway/http/exchange.hpp"
#include "gateway/http/metrics.hpp"
#include "gateway/http/ongoing.hpp"

namespace psgate::gateway::http {

[[nodiscard]] Response refusal(unsigned status, const std::string& detail);

class Site {
 public:
  Site(admin::Context& gateway, Options options, Post post);

  void handle(Request request, const Respond& respond);
  [[nodiscard]] const Options& options() const { return options_; }

  admin::Context& gateway;

 private:
  [[nodiscard]] std::optional<Response> check_origin(const Request& request) const;
  [[nodiscard]] std::optional<Response> open_page(const Request& request) const;
  void identify(const Request& request, const std::function<void(Result<broker::Principal>)>& done);
  [[nodiscard]] Response turn_away(const Request& request, Error cause) const;
  void dispatch(const Request& request, const broker::Principal& who, const Respond& respond);

  const Options options_;
  const Metrics metrics_;
  Ongoing ongoing_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::http
