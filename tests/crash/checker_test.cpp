#include "tests/crash/checker.hpp"

#include <gmock/gmock.h>

namespace psgate::tests::crash {
namespace {

using enum Outcome;
using testing::ElementsAreArray;

// The letter is the queue, and the digit the serial number. `other` is from a second source.
const Copy a1{"A", {1, 1}}, a2{"A", {1, 2}}, b1{"B", {1, 1}}, other{"A", {2, 1}};

Unit put(Outcome outcome, std::vector<Copy> copies) { return {.outcome = outcome, .puts = std::move(copies)}; }
Unit get(Outcome outcome, std::vector<Copy> copies) { return {.outcome = outcome, .gets = std::move(copies)}; }
Unit put(std::vector<Copy> copies) { return put(acknowledged, std::move(copies)); }
Unit get(std::vector<Copy> copies) { return get(acknowledged, std::move(copies)); }
const Unit move_in_doubt{.outcome = in_doubt, .gets = {a1}, .puts = {b1}};

struct Case {
  std::string_view name;
  std::vector<Unit> history;
};

void expect_faults(const std::vector<std::string_view>& want, const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    std::vector<std::string_view> found;
    for (const Fault& fault : check(c.history).faults) found.push_back(name_of(fault.kind));
    EXPECT_THAT(found, ElementsAreArray(want));
  }
}

TEST(Checker, AcceptsWhatACrashMayDo) {
  const std::vector<Case> cases = {
      {"fan-out", {put({a1, b1}), get({b1}), get({a1})}},
      {"read before the publisher hears", {get({a1}), put({a1})}},
      {"sources overtake each other", {put({other}), put({a1, a2}), get({a1, a2, other})}},
      {"puts backed out", {put(backed_out, {a1}), put({a2}), get({a2})}},
      {"gets backed out", {put({a1, a2}), get(backed_out, {a1, a2}), get({a1}), get({a2})}},
      {"doubtful puts applied", {put(in_doubt, {a1, b1}), get({a1}), get({b1})}},
      {"doubtful puts dropped", {put(in_doubt, {a1, b1})}},
      {"doubtful gets applied", {put({a1, a2}), get(in_doubt, {a1, a2})}},
      {"doubtful gets dropped", {put({a1, a2}), get(in_doubt, {a1, a2}), get({a1, a2})}},
      {"doubtful move applied", {put({a1}), move_in_doubt, get({b1})}},
      {"doubtful move dropped", {put({a1}), move_in_doubt, get({a1})}},
  };
  expect_faults({}, cases);
}

TEST(Checker, CatchesLoss) {
  const std::vector<Case> cases = {
      {"the last message", {put({a1}), put({a2}), get({a1})}},
      {"one subscriber's copy", {put({a1, b1}), get({a1})}},
      {"after a backout", {put({a1}), get(backed_out, {a1})}},
      {"seen, and then gone", {put(in_doubt, {a1}), get(backed_out, {a1})}},
  };
  expect_faults({"lost"}, cases);
}

TEST(Checker, CatchesDuplication) {
  const std::vector<Case> cases = {
      {"in a later unit", {put({a1}), get({a1}), get({a1})}},
      {"in the same unit", {put({a1}), get({a1, a1})}},
      {"of a doubtful put", {put(in_doubt, {a1}), get({a1}), get({a1})}},
  };
  expect_faults({"duplicated"}, cases);
}

TEST(Checker, CatchesReordering) {
  const std::vector<Case> cases = {
      {"plainly", {put({a1, a2}), get({a2, a1})}},
      {"before a backout", {put({a1, a2}), get(backed_out, {a2, a1}), get({a1, a2})}},
      {"after a backout", {put({a1, a2}), get(backed_out, {a1, a2}), get({a2, a1})}},
  };
  expect_faults({"reordered"}, cases);
}

TEST(Checker, CatchesAHalfAppliedUnit) {
  const std::vector<Case> cases = {
      {"one subscriber of two", {put(in_doubt, {a1, b1}), get({a1})}},
      {"one put of two", {put(in_doubt, {a1, a2}), get({a2})}},
      {"one get of two", {put({a1, a2}), get(in_doubt, {a1, a2}), get({a2})}},
      {"a move that only got", {put({a1}), move_in_doubt}},
      {"a move that only put", {put({a1}), move_in_doubt, get({a1}), get({b1})}},
  };
  expect_faults({"half applied"}, cases);
}

TEST(Checker, CatchesWhatShouldNeverCome) {
  const std::vector<Case> cases = {
      {"backed out", {put(backed_out, {a1}), get({a1})}},
      {"on the wrong queue", {put({a1}), get({a1}), get({b1})}},
  };
  expect_faults({"stray"}, cases);
}

TEST(Checker, NamesTheUnitAndTheMessage) {
  const Verdict verdict = check({put({a1}), put({a2}), get({a1})});
  ASSERT_EQ(verdict.faults.size(), 1);
  EXPECT_EQ(verdict.faults[0].unit, 1);
  EXPECT_EQ(verdict.faults[0].detail, "the put of message 1.2 on A was acknowledged, but the message never came");
}

TEST(Checker, CountsHowDoubtsEnded) {
  const Verdict verdict = check({put(in_doubt, {a1}), put(in_doubt, {a2}), put(in_doubt, {b1}), get({a2})});
  EXPECT_EQ(verdict.doubts_applied, 1);
  EXPECT_EQ(verdict.doubts_dropped, 2);
}

}  // namespace
}  // namespace psgate::tests::crash
