#include "bench/load.hpp"

#include "codec/chain.hpp"

namespace psgate::bench {

std::string subscriptions_to(std::string_view topic, std::size_t count) {
  std::string mqsc;
  for (std::size_t index = 0; index < count; ++index) {
    mqsc += fmt::format("DEFINE QLOCAL(Q{0})\nDEFINE SUB(S{0}) TOPICSTR('{1}') DEST(Q{0})\n", index, topic);
  }
  return mqsc;
}

void check_body(const tests::Answer<wire::GetCall>& got, std::uint64_t number) {
  if (codec::read_chain({got.call.md.next, got.data}).body.data != body_for(number)) {
    throw std::runtime_error(fmt::format("message {} was due, and another or a damaged one came", number));
  }
}

void check_empty(Client& client, const std::string& queue) {
  if (const std::size_t depth = client.depth_of(queue); depth > 0) {
    throw std::runtime_error(fmt::format("{} should be empty, and has {} message(s)", queue, depth));
  }
}

}  // namespace psgate::bench
