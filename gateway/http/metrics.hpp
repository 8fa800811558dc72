// The page that Prometheus reads.
#pragma once

#include "gateway/admin/context.hpp"
#include "gateway/http/options.hpp"

namespace prometheus {
class Histogram;
}

namespace psgate::gateway::http {

class Metrics {
 public:
  Metrics(admin::Context& gateway, const Options& options);
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  ~Metrics();

  // With the queues that the caller may display.
  [[nodiscard]] Result<std::string> page(const broker::Principal& who) const;

 private:
  admin::Context& gateway_;
  const Options& options_;
  std::unique_ptr<prometheus::Histogram> commit_seconds_;
};

}  // namespace psgate::gateway::http
