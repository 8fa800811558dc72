// What outlasts the task that a request came in, and ends with the site.
#pragma once

#include "gateway/http/assessor.hpp"
#include "gateway/http/live_topics.hpp"

namespace psgate::gateway::http {

struct Ongoing {
  LiveTopics live_topics;
  Assessor assessor;
  std::set<std::shared_ptr<void>> jobs;  // That hold something of the broker's. Each removes itself when it is done.
};

}  // namespace psgate::gateway::http
