// Properties that several targets check. Each aborts if its property does not hold.
#pragma once

#include "fuzz/input.hpp"

namespace psgate::fuzz {

void require(bool holds, std::string_view invariant);

void check_error(const codec::Error& error, codec::Payload message);
void check_conversion(codec::Payload message, codec::Coding target);
// Takes a message through all that the gateway does with a command.
void check_command(const MessageInput& input);

}  // namespace psgate::fuzz
