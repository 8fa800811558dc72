// Runs one of the programs in bench/java.
#pragma once

#include <map>
#include <string>

#include "bench/scorecard.hpp"

namespace psgate::bench {

// By name. Each line of its output that reads `NAME = VALUE` is a sample.
using Figures = std::map<std::string, Samples, std::less<>>;

// The first argument is the class. Throws, with its output, if it fails.
[[nodiscard]] Figures run_java(std::vector<std::string> arguments);

}  // namespace psgate::bench
