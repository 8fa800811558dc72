// What is written is read back the same, for generated values.
#include "codec/properties.hpp"
#include "codec/pubsub/command_message.hpp"
#include "tests/codec/wire.hpp"
#include "tests/support/property.hpp"

namespace psgate::codec {
namespace {

using tests::expect_property;

// Built from the pieces that mean something to one syntax or another.
std::string awkward_text() {
  const auto piece =
      rc::gen::element<std::string>(" ", "\"", "'", "<", ">", "&", "amp;", "%", "*", "?", "/", "\\", "\r", "\n", "_",
                                    "x", "_x", "41", "-", "JMS", "not", "a", "é", "日", "😀");
  std::string text;
  for (int count = *rc::gen::inRange(0, 8); count > 0; --count) text += *piece;
  return text;
}

TEST(RoundTrip, NameValues) {
  expect_property([] {
    const std::vector<NameValue> pairs = {{awkward_text(), awkward_text()}, {awkward_text(), awkward_text()}};
    const auto parsed = parse_name_values(write_name_values(pairs)).value();
    RC_ASSERT(std::ranges::equal(parsed, pairs, std::equal_to<NameValue>()));
  });
}

TEST(RoundTrip, PropertyNamesAndValuesThroughAFolder) {
  expect_property([] {
    const std::string name = awkward_text();
    const Element usr{.name = "usr",
                      .children = {{escape_property_name(name), awkward_text(), {{"a", awkward_text()}}}}};
    const Element parsed = parse_folder(write_folder(usr)).value();
    RC_ASSERT(parsed == usr);
    RC_ASSERT(unescape_property_name(parsed.children.at(0).name) == name);
  });
}

TEST(RoundTrip, PublishCommandsInEveryDialectAndCodePage) {
  expect_property([] {
    const auto dialect = *rc::gen::element(Dialect::rfh1, Dialect::rfh2, Dialect::pcf);
    const Coding coding{*rc::gen::element(273, 546), *rc::gen::element(37, 819, 930, 939, 943, 1200, 1208)};
    const Command command{.topics = {awkward_text(), awkward_text()},
                          .wildcards = dialect == Dialect::rfh2 ? Wildcards::levels : Wildcards::characters,
                          .pub_options = *rc::gen::inRange(0, 32),
                          .pub_time = awkward_text(),
                          .seq_num = *rc::gen::arbitrary<std::int32_t>()};
    const Message message = owned(encode_command({.dialect = dialect, .command = command}, coding));
    RC_ASSERT(decode_command(message).value().command == command);
  });
}

}  // namespace
}  // namespace psgate::codec
