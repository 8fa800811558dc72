#include "gateway/tools/command_line.hpp"

#include <gmock/gmock.h>

namespace psgate::gateway::tools {
namespace {

TEST(CommandLine, TheTriggerIsOneArgumentBetweenTheWordsOfTheTwoAttributes) {
  const CommandLine command =
      command_line_of(R"("/opt/my app" -x 'a $b' c\ d "e\"\f" '')", "TMC $(id) '", " z\\&").value();
  EXPECT_THAT(command.arguments,
              testing::ElementsAre("/opt/my app", "-x", "a $b", "c d", "e\"\\f", "", "TMC $(id) '", "z&"));
  EXPECT_FALSE(command.in_background);
}

TEST(CommandLine, RedirectionsAndTheLastAmpersandAreNoArguments) {
  const CommandLine command = command_line_of("run", "TMC", "a>>'my log' 2>&1 < in&").value();
  EXPECT_THAT(command.arguments, testing::ElementsAre("run", "TMC", "a"));
  using enum Redirection::Mode;
  using testing::FieldsAre;
  EXPECT_THAT(command.redirections,
              testing::ElementsAre(FieldsAre(1, append, "my log"), FieldsAre(2, copy, "1"), FieldsAre(0, read, "in")));
  EXPECT_TRUE(command.in_background);
}

TEST(CommandLine, WhatNeedsAShellIsRefused) {
  for (const char* words : {"a; b", "a | b", "a && b", "$HOME/a", "\"`a`\"", "(a)", "a 'b", "a >", "a 2>&7", "a &&"}) {
    EXPECT_FALSE(command_line_of(words, "TMC", "")) << words;
    EXPECT_FALSE(command_line_of("run", "TMC", words)) << words;
  }
  EXPECT_FALSE(command_line_of("", "TMC", "run"));
  EXPECT_FALSE(command_line_of("run &", "TMC", ""));
}

}  // namespace
}  // namespace psgate::gateway::tools
