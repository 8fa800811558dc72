#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

namespace psgate::tests {

// Runs a RapidCheck property from a fixed seed, so that a failure repeats.
template <class Property>
void expect_property(Property property) {
  rc::detail::TestParams params;
  params.seed = 1414;
  params.maxSuccess = 100;
  params.maxSize = 40;
  const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata(), params);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace psgate::tests
