// Subjects, filters and reach, with no server.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "gateway/nats/subjects.hpp"
#include "gateway/nats/topology.hpp"
#include "tests/support/property.hpp"

namespace psgate::gateway::nats {
namespace {

using Texts = std::vector<std::string>;
using Names = std::set<std::string>;

std::string text_from(const Texts& pieces) {
  std::string text;
  for (const std::string& piece : *rc::gen::nonEmpty(rc::gen::container<Texts>(rc::gen::elementOf(pieces))))
    text += piece;
  return text;
}

// NATS's own rule, written out plainly.
bool passes(std::string_view filter, std::string_view subject) {
  return filter.ends_with(".>") ? subject.starts_with(filter.substr(0, filter.size() - 1)) : filter == subject;
}

TEST(Subjects, AreWhatTheManualShows) {
  EXPECT_EQ(plain_subject({"DEMO", "Prices/Fruit/Apple"}), "DEMO.Prices.Fruit.Apple");
  EXPECT_EQ(plain_subject({"EU.WEST", "/v1.2/50% off/りんご"}), "EU%2EWEST.%.v1%2E2.50%25%20off.りんご");
  for (const char* subject : {"DEMO", "DEMO.%41", "DEMO.50%", "DEMO.a%2Fb", "DEMO.%2e", "DEMO.%FF"})
    EXPECT_EQ(topic_of(subject), std::nullopt) << subject;
}

TEST(Subjects, AreLegalAndGiveTheirTopicBack) {
  tests::expect_property([] {
    const ClusterTopic topic{text_from({"A", ".", "_", "/", "%"}),
                             text_from({"a", "/", ".", "*", ">", " ", "%", "%2E", "$", "+", "#", "\t", "\r\n", "\x7F",
                                        "果", std::string(1, '\0')})};
    const std::string subject = plain_subject(topic);
    RC_ASSERT(subject.find_first_of(std::string(" \t\r\n*>$+#/\0", 11)) == std::string::npos);
    RC_ASSERT(subject.find("..") == std::string::npos && !subject.ends_with('.') && !subject.starts_with('_'));
    RC_ASSERT(topic_of(subject) == topic);
  });
}

// What passes the filters is then matched by the local index, so the two agree if the filters never hold a match back.
TEST(Filters, PassAllThatMatchesLocallyUnderBothSchemesAndNeverOverlap) {
  std::size_t matches = 0, held_back = 0;
  tests::expect_property([&] {
    const auto some = [](const Texts& pieces) {
      return rc::gen::resize(12, rc::gen::exec([=] { return text_from(pieces); }));
    };
    const std::string long_level(70, 'x');
    const Texts patterns = *rc::gen::container<Texts>(
        3, some({"a", "a/", "/", "b.", "a/a/a/a/", long_level, "#", "+", "/#", "*", "?", "%*"}));
    broker::PatternIndex index;
    std::set<Path> wanted;
    for (std::size_t key = 0; key < patterns.size(); ++key) {
      const broker::Pattern pattern{patterns[key],
                                    *rc::gen::element(broker::Wildcards::levels, broker::Wildcards::characters)};
      index.insert(pattern, key);
      wanted.insert(Path::of_pattern(pattern));
    }
    const Texts filters = filters_for(wanted, {"C"});
    const auto passed_by = [&](const std::string& subject) {
      return std::ranges::count_if(filters, [&](const auto& one) { return passes(one, subject); });
    };
    for (const std::string& filter : filters) RC_ASSERT(passed_by(filter) == 1);

    Texts topics = *rc::gen::container<Texts>(30, some({"a", "a/", "/", "b.", "*"}));
    for (std::string topic : patterns) {
      topics.push_back(topic);
      std::ranges::replace_if(
          topic, [](char one) { return std::string_view("#+*?").find(one) != std::string_view::npos; }, 'a');
      topics.insert(topics.end(), {topic, topic + "/a"});
    }
    for (const std::string& topic : topics) {
      std::vector<broker::PatternIndex::Key> keys;
      index.match(topic, keys);
      Path with_another = Path::of_topic(topic);
      with_another.meet(Path::of_topic(topics.front()));
      held_back += passed_by(plain_subject({"C", topic})) == 0 ? 1 : 0;
      if (keys.empty()) continue;
      ++matches;
      RC_ASSERT(passed_by(plain_subject({"C", topic})) == 1);
      RC_ASSERT(passed_by(batch_subject(Path::of_topic(topic))) == 1 && passed_by(batch_subject(with_another)) == 1);
    }
  });
  EXPECT_GT(std::min(matches, held_back), 200U);
}

TEST(Filters, AreWidenedUntilTheyAreFew) {
  std::set<Path> wanted;
  for (int number = 0; number < 1000; ++number) wanted.insert(Path::of_topic(fmt::format("Prices/{}", number)));
  EXPECT_EQ(filters_for(wanted, {"C"}),
            (Texts{"C.Prices", "C.Prices.>", "psgate-bus.batch.%%", "psgate-bus.batch.Prices.>"}));
}

Member member(std::string name, std::string parent, Texts clusters, bool hosts = false) {
  Member made{std::move(name), "id", std::move(parent), std::move(clusters)};
  if (hosts) made.topics.emplace_back().topic_string = "t", made.topics.back().cluster = made.clusters.front();
  return made;
}

TEST(Topology, OneClusterDoesNotCarryAPublicationIntoAnother) {
  const std::vector members{member("A", "", {"X"}, true), member("BOTH", "", {"X", "Y"}), member("C", "", {"Y"}, true),
                            member("CHILD", "BOTH", {})};
  EXPECT_EQ(Topology("A", members).from_here("t/u").gateways, (Names{"A", "BOTH", "CHILD"}));
  EXPECT_EQ(Topology("BOTH", members).from_here("t").gateways, (Names{"A", "BOTH", "C", "CHILD"}));
  EXPECT_EQ(Topology("CHILD", members).from_here("t").gateways, (Names{"A", "BOTH", "C", "CHILD"}));
  EXPECT_EQ(Topology("CHILD", members).from_here("tu").gateways, (Names{"BOTH", "CHILD"}));
  EXPECT_FALSE(Topology("A", members).is_shared("tu"));
}

TEST(Topology, ParentsInACircleAreOneHierarchy) {
  const Topology circle("A",
                        {member("A", "B", {}), member("B", "C", {}), member("C", "A", {}), member("D", "NONE", {})});
  EXPECT_EQ(circle.from_here("t").gateways, (Names{"A", "B", "C"}));
}

}  // namespace
}  // namespace psgate::gateway::nats
