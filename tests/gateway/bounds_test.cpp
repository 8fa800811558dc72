// The limits on what one message, command or selector may hold: the largest that is taken, and the next.
#include "tests/gateway/rig.hpp"
#include "tests/support/repeated.hpp"

namespace psgate::gateway::bounds_test {
namespace {

using codec::java;

using tests::repeated;

Texts numbered(std::size_t count, const std::string& tail = {}) {
  Texts all;
  while (all.size() < count) all.push_back(std::to_string(all.size()) + tail);
  return all;
}

class Bounds : public Rig {
 protected:
  Bounds() { define("DEFINE QLOCAL(Q)"); }

  Reason put_folders(const Texts& folders) { return put("Q", built::rfh2(java, folders, built::nothing(java))); }
  Reason select(const std::string& selector) {
    return reason_of(v7_.open_queue({.version = 4, .object_name = "Q", .selection_string = {selector}},
                                    wire::open_options::input_shared));
  }
  Reason subscribe(const std::string& topic) {
    return reason_of(
        v7_.subscribe({.options = wire::sub_options::create | wire::sub_options::managed, .object_string = {topic}}));
  }

  client::Connection& v7_ = connect({.level = client::Level::v7});
};

TEST_F(Bounds, OfHeaders) {
  const auto elements = [](std::size_t count) { return Texts{"<usr>" + repeated("<a/>", count - 1) + "</usr>"}; };
  EXPECT_EQ(put_folders(elements(4096)), Reason::none);
  EXPECT_EQ(put_folders(elements(4097)), Reason::properties_too_big);
  EXPECT_EQ(put_folders({"<usr" + repeated(" a=''", 4096) + "/>"}), Reason::properties_too_big);
  EXPECT_EQ(put_folders(Texts(256, "<f/>")), Reason::none);
  EXPECT_EQ(put_folders(Texts(257, "<f/>")), Reason::properties_too_big);
  const auto filled = [](std::size_t size) { return Texts{"<usr>" + std::string(size - 36 - 4 - 11, 'x') + "</usr>"}; };
  EXPECT_EQ(put_folders(filled(1 << 20)), Reason::none);
  EXPECT_EQ(put_folders(filled((1 << 20) + 4)), Reason::properties_too_big);
  EXPECT_EQ(put("Q", built::rfh1(java, repeated("a b ", 4096), built::nothing(java))), Reason::none);
  EXPECT_EQ(put("Q", built::rfh1(java, repeated("a b ", 4097), built::nothing(java))), Reason::properties_too_big);
}

TEST_F(Bounds, HeadersCountTogether) {
  const Texts folder{"<usr>" + repeated("<a/>", 3000) + "</usr>"};
  EXPECT_EQ(put("Q", built::rfh2(java, folder, built::rfh2(java, folder, built::nothing(java)))),
            Reason::properties_too_big);
}

TEST_F(Bounds, OfPcf) {
  const auto integers = [](std::size_t count) {
    return built::pcf(java, mqcmd_change_q_mgr, {count, built::cfin(java, 1, 1)});
  };
  EXPECT_EQ(put("Q", integers(65'536)), Reason::none);
  EXPECT_EQ(put("Q", integers(65'537)), Reason::properties_too_big);
}

TEST_F(Bounds, OfTopics) {
  EXPECT_EQ(subscribe(repeated("a/", 255)), Reason::none);
  EXPECT_EQ(subscribe(repeated("a/", 256)), Reason::topic_string_error);
  EXPECT_EQ(subscribe(repeated("+/", 64)), Reason::none);
  EXPECT_EQ(subscribe(repeated("+/", 65)), Reason::topic_string_error);
  EXPECT_EQ(reason_of(v7_.open_topic(repeated("a/", 255))), Reason::none);
  EXPECT_EQ(reason_of(v7_.open_topic(repeated("a/", 256))), Reason::topic_string_error);
  EXPECT_THAT(mqsc("DEFINE TOPIC(T) TOPICSTR('" + repeated("a/", 256) + "')"), testing::HasSubstr("256 levels"));
}

TEST_F(Bounds, OfLike) {
  const auto likes = [](std::size_t count) { return "p LIKE '%a%'" + repeated(" OR p LIKE '%a%'", count - 1); };
  EXPECT_EQ(select(likes(32)), Reason::none);
  EXPECT_EQ(select(likes(33)), Reason::selector_syntax_error);
  EXPECT_EQ(select("p LIKE 'a%'" + repeated(" OR p LIKE 'a%'", 500)), Reason::none);
  EXPECT_EQ(select("p LIKE '%" + repeated("a_", 128) + "%'"), Reason::none);
  EXPECT_EQ(select(likes(24) + " OR p LIKE '%" + repeated("_", 65) + "%'"), Reason::none);
  EXPECT_EQ(select(likes(25) + " OR p LIKE '%" + repeated("_", 65) + "%'"), Reason::selector_syntax_error);
  EXPECT_EQ(select("p LIKE '%" + repeated("a_", 128) + "a%'"), Reason::selector_syntax_error);
  EXPECT_EQ(select("p LIKE '%" + repeated("a", 10'000) + "%'"), Reason::none);
}

TEST_F(Bounds, OfMqsc) {
  EXPECT_THAT(mqsc("DISPLAY QMGR" + repeated(" DESCR", 1001)), testing::HasSubstr("1000"));
  EXPECT_THAT(mqsc("DEFINE NAMELIST(N) NAMES(" + repeated("A,", 10'000) + "A)"), testing::HasSubstr("10000"));
}

class CommandBounds : public CommandRig {
 protected:
  Reason register_all(Texts topics, std::optional<std::string> user_data = {}) {
    Command command = reg("");
    command.topics = std::move(topics);
    command.sub_user_data = std::move(user_data);
    const std::size_t before = broker().subscriptions().count();
    const Reason reason = run(command);
    EXPECT_EQ(broker().subscriptions().count() - before, reason == Reason::none ? command.topics.size() : 0);
    return reason;
  }
};
FOR_EACH_DIALECT(CommandBounds);

TEST_P(CommandBounds, OfTopics) {
  EXPECT_EQ(register_all(numbered(257)), Reason::topic_error);
  EXPECT_EQ(register_all(numbered(256)), Reason::none);
  EXPECT_EQ(register_all(numbered(7, std::string(10'000, 'a'))), Reason::topic_error);
  EXPECT_EQ(register_all(numbered(6, std::string(10'000, 'a'))), Reason::none);
  EXPECT_EQ(register_all({repeated("a/", 256)}), Reason::topic_error);
  EXPECT_EQ(publish(repeated("a/", 256)), Reason::topic_error);
  EXPECT_EQ(publish(repeated("a/", 255)), Reason::none);
}

TEST_P(CommandBounds, OfWildcards) {
  const std::string wildcard = is_v6() ? "/*" : "/+";
  EXPECT_EQ(register_all({"a" + repeated(wildcard, 65)}), Reason::topic_error);
  EXPECT_EQ(register_all(numbered(17, repeated(wildcard, 64))), Reason::topic_error);
  EXPECT_EQ(register_all(numbered(16, repeated(wildcard, 64))), Reason::none);
}

TEST_P(CommandBounds, OfWhatIsCopiedForEachTopic) {
  EXPECT_EQ(register_all(numbered(256), std::string(1025, 'u')), Reason::topic_error);
  EXPECT_EQ(register_all(numbered(256), std::string(1024, 'u')), Reason::none);
  EXPECT_EQ(run({.topics = numbered(256, std::string(100, 'a'))}), Reason::topic_error);
}

}  // namespace
}  // namespace psgate::gateway::bounds_test
