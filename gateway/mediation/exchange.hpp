// What an ASK step sends to a service, and what it makes of the reply. docs/mediations.md describes both.
#pragma once

#include "gateway/mediation/view.hpp"

namespace psgate::gateway::mediation {

struct Letter {
  std::vector<std::pair<std::string, std::string>> headers;
  std::string data;
};

struct Question {
  std::string subject;
  broker::Duration wait;
  Letter letter;
};

// How services are reached. Both are empty on a gateway with no NATS.
struct Services {
  std::function<bool()> are_reachable;
  // Calls back once, later, on the caller's thread.
  std::function<void(Question, std::function<void(Result<Letter>)>)> ask;
};

[[nodiscard]] Result<Letter> request_for(const Message& message, const View& view, const std::string& mediation);

enum class Verdict { go_on, drop };
[[nodiscard]] Result<Verdict> apply_reply(Message& message, const Letter& reply);

}  // namespace psgate::gateway::mediation
