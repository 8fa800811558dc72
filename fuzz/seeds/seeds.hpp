// The first inputs of the binary targets, built with the codec so that each can be read here.
#pragma once

#include <map>

#include "codec/pubsub/command_message.hpp"
#include "fuzz/input.hpp"
#include "tests/support/mq_constants.hpp"

namespace psgate::fuzz::seeds {

// By path: "target/name".
using Files = std::map<std::string, codec::Bytes>;

struct Message {
  Message(codec::Label label, codec::Bytes data) : label(std::move(label)), data(std::move(data)) {}
  explicit Message(const codec::Result<codec::Spliced>& encoded) : Message(encoded.value().label, encoded->joined()) {}
  [[nodiscard]] codec::Payload payload() const { return {label, data}; }

  codec::Label label;
  codec::Bytes data;
};

inline constexpr codec::Coding java{273, 1208}, intel{546, 819}, mainframe{273, 500};

// Each dialect, with the coding that its seeds have.
inline constexpr std::tuple<std::string_view, codec::Dialect, codec::Coding> dialects[] = {
    {"rfh1", codec::Dialect::rfh1, mainframe},
    {"rfh2", codec::Dialect::rfh2, java},
    {"pcf", codec::Dialect::pcf, intel}};

[[nodiscard]] Message text(codec::Coding coding);
[[nodiscard]] Message with_folders(codec::Coding coding);
// One for each verb, in an order in which a broker accepts them.
[[nodiscard]] std::vector<std::pair<codec::Verb, Message>> commands(codec::Dialect dialect, codec::Coding coding);

void add_messages(Files& files);
void add_conversations(Files& files);
void add_compression(Files& files);
void add_message_channels(Files& files);
void add_network(Files& files);
void add_plans(Files& files);

}  // namespace psgate::fuzz::seeds
