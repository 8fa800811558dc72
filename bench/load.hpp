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

// Throws unless what follows the message's headers is the body for that number.
void check_body(const tests::Answer<wire::GetCall>& got, std::uint64_t number);
// Throws if there is a message on the queue, committed or not.
void check_empty(Client& client, const std::string& queue);

}  // namespace psgate::bench
