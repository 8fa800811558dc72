#include "gateway/nats/services.hpp"

#include "gateway/nats/bus.hpp"

namespace psgate::gateway::nats {

mediation::Services services_on(Bus& bus) {
  using mediation::Letter;
  return {[&bus] { return bus.connected(); },
          [&bus](mediation::Question question, std::function<void(Result<Letter>)> replied) {
            bus.call({.subject = std::move(question.subject),
                      .headers = std::move(question.letter.headers),
                      .data = std::move(question.letter.data)},
                     question.wait, [replied = std::move(replied)](Result<Message> reply) {
                       if (!reply) return replied(failure_of(reply));
                       replied(Letter{std::move(reply->headers), std::move(reply->data)});
                     });
          }};
}

}  // namespace psgate::gateway::nats
