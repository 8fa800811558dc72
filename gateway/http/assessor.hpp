// Assesses one script at a time. That takes a scratch gateway and seconds, so it has a thread of its own.
#pragma once

#include <thread>

#include "gateway/http/api.hpp"
#include "gateway/runtime/threads.hpp"

namespace psgate::gateway::http {

class Assessor {
 public:
  using Assess = std::function<std::string(const std::string&)>;

  Assessor(Assess assess, Post post) : assess_(std::move(assess)), post_(std::move(post)) {}

  [[nodiscard]] Status start(std::string script, Done done);

 private:
  [[nodiscard]] Result<json::value> report_on(const std::string& script) const;

  const Assess assess_;
  const Post post_;
  Done done_;  // Set while one is under way.
  broker::Lifeline lifeline_;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace psgate::gateway::http
