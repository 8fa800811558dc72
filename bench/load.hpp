// The messages that every benchmark sends, and the check of each that comes back.
#pragma once

#include "tests/peers/numbered.hpp"
#include "tests/peers/sandbox.hpp"

namespace psgate::bench {

namespace wire = codec::channel;
using tests::Client;
using tests::get_request;
using tests::must;
using tests::numbered_id;
using tests::publish_request;
using tests::put_request;
using tests::Queue;
using tests::Sandbox;
using tests::waiting;

[[nodiscard]] inline codec::Bytes body_for(std::uint64_t number) { return tests::numbered_body(number, 1024); }

// MQSC for so many subscriptions, with the queues Q0, Q1 and so on.
[[nodiscard]] std::string subscriptions_to(std::string_view topic, std::size_t count);

// Throws unless what follows the message's headers is the body for that number.
void check_body(const tests::Answer<wire::GetCall>& got, std::uint64_t number);
// Throws if there is a message on the queue, committed or not.
void check_empty(Client& client, const std::string& queue);

// Makes so many calls, in units of work, sending ahead no more than the sockets' buffers hold.
template <class Call>
void pipeline(Client& client, std::size_t count, const auto& request_for, const auto& on_answer) {
  constexpr std::size_t calls_ahead = 50, unit_size = 1000;
  for (std::size_t first = 0; first < count; first += calls_ahead) {
    const std::size_t end = std::min(first + calls_ahead, count);
    codec::Bytes calls;
    for (std::size_t number = first; number < end; ++number) calls += request_for(number).bytes;
    must(client.socket().send(calls));
    for (std::size_t number = first; number < end; ++number) on_answer(client.success<Call>(), number);
    if (end % unit_size == 0 || end == count) must(client->commit());
  }
}

}  // namespace psgate::bench
