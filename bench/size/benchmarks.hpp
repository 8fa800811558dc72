// Each starts gateways of its own from the binary, and throws if a call fails or a message is wrong.
#pragma once

#include <filesystem>

#include "bench/scorecard.hpp"

namespace psgate::bench {

void depth(const std::filesystem::path& binary, std::size_t messages, Scorecard& scorecard);
void delayed(const std::filesystem::path& binary, std::size_t messages, Scorecard& scorecard);
void connections(const std::filesystem::path& binary, std::size_t count, Scorecard& scorecard);
void soak(const std::filesystem::path& binary, std::size_t seconds, Scorecard& scorecard);

}  // namespace psgate::bench
