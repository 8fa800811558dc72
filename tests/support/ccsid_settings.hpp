#pragma once

#include <gtest/gtest.h>

#include "ccsid/settings.hpp"

namespace psgate::tests {

// Applies conversion settings for as long as it lives, and counts the characters reported as substituted.
class ScopedCcsidSettings {
 public:
  explicit ScopedCcsidSettings(ccsid::Settings settings = {}) {
    settings.on_substitution = [this](const ccsid::Substitution& report) { substituted_ += report.characters; };
    EXPECT_TRUE(ccsid::configure(std::move(settings)));
  }
  ScopedCcsidSettings(const ScopedCcsidSettings&) = delete;
  ScopedCcsidSettings& operator=(const ScopedCcsidSettings&) = delete;
  ~ScopedCcsidSettings() { EXPECT_TRUE(ccsid::configure({})); }

  [[nodiscard]] std::size_t substituted() const { return substituted_; }

 private:
  std::size_t substituted_ = 0;
};

}  // namespace psgate::tests
