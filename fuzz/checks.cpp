#include "fuzz/checks.hpp"

#include <algorithm>
#include <cstdlib>

#include "codec/chain.hpp"
#include "codec/convert_message.hpp"
#include "codec/pubsub/parameters.hpp"
#include "codec/pubsub/publication.hpp"
#include "codec/pubsub/response.hpp"

namespace psgate::fuzz {

using namespace codec;

namespace {

// An encoder's output in one piece.
struct Written {
  Written(const Result<Spliced>& encoded, std::string_view invariant) {
    require(encoded.has_value(), encoded ? invariant : fmt::format("{}: {}", invariant, describe(encoded.error())));
    label = encoded->label;
    bytes = encoded->joined();
  }
  [[nodiscard]] Payload payload() const { return {label, bytes}; }

  Label label;
  Bytes bytes;
};

// Some code pages take these characters on purpose and give back another: NL as LF, 943's yen as a backslash, and
// IBM's or Microsoft's code point for a Japanese character as the other's. A NUL is written as an escape, since
// it would end a folder for most readers.
bool may_be_respelt(const Command& command) {
  constexpr std::string_view characters[] = {"\u0085", "\u00A5", "\u203E", "\u301C", "\uFF5E", "\u2212", "\uFF0D",
                                             "\u2016", "\u2225", "\u2014", "\u2015", "\u00A6", "\uFFE4"};
  std::string text = write_name_values(command.user_pairs) + write_name_values(command.extensions);
  for (const Item& item : items_of(command, Dialect::rfh1)) text += text_of(item.value);
  return text.find('\0') != std::string::npos ||
         std::ranges::any_of(characters, [&](auto character) { return text.find(character) != std::string::npos; });
}

void check_response(const Response& response, Payload command) {
  const Written written(encode_response(response, command), "every command can be answered");
  const auto decoded = decode_response(written.payload());
  require(decoded && decoded->completion == response.completion && decoded->reason() == response.reason(),
          "a response says what it was given");
}

void check_rewriting(const CommandMessage& message, Coding coding) {
  const Written written(encode_command(message, coding), "a command that was read can be written");
  if (may_be_respelt(message.command)) return;
  const auto again = decode_valid_command(written.payload());
  require(again && again->command == message.command, "a command survives being written and read");
  require(again->body.data == message.body.data || message.command.verb != Verb::publish, "so does its body");
}

void check_delivered_command(const CommandMessage& publication, const Rendering& rendering, Payload delivery) {
  // An MQRFH2 that could not be read is passed on as it is, and a reader of the one before it meets it too.
  if (publication.body.label.format == formats::rfh2 || may_be_respelt(publication.command)) return;
  const auto decoded = decode_command(delivery);
  require(decoded && decoded->command.topics == rendering.topics, "a subscriber reads the topics that were published");
}

void check_rendering(const CommandMessage& publication, Coding coding) {
  const auto check = [&](PsProp psprop, std::optional<Dialect> dialect, PropertyControl properties) {
    const Rendering rendering{psprop, dialect, properties, coding, publication.command.topics};
    const Written delivery(render_publication(publication, rendering), "every publication can be delivered");
    require(dialect == Dialect::pcf || delivery.bytes.ends_with(publication.body.data), "the body is untouched");
    if (psprop == PsProp::compat || psprop == PsProp::rfh2) {
      check_delivered_command(publication, rendering, delivery.payload());
    }
  };
  for (const PsProp psprop : {PsProp::none, PsProp::compat, PsProp::rfh2, PsProp::msgprop}) {
    check(psprop, std::nullopt, PropertyControl::compatibility);
  }
  check(PsProp::compat, Dialect::rfh1, PropertyControl::none);
  check(PsProp::compat, Dialect::pcf, PropertyControl::all);
}

}  // namespace

void require(bool holds, std::string_view invariant) {
  if (holds) return;
  fmt::print(stderr, "broken invariant: {}\n", invariant);
  std::abort();
}

void check_error(const Error& error, Payload message) {
  require(!name_of(error.reason).empty() && error.reason != Reason::none, "an error has one of MQ's reasons");
  const std::string line = describe(error);
  require(ccsid::is_valid_utf8(line) && line.find('\n') == std::string::npos, "an error is one line of text");
  // A position in an MQRFH's string is worked out from decoded text, which substitution can lengthen.
  require(error.offset.value_or(0) <= message.data.size() || error.field == "MQRFH.NameValueString",
          "an error lies inside the message");
}

void check_conversion(Payload message, Coding target) {
  const Converted converted = convert_message(message, target);
  const Chain before = read_chain(message), after = read_chain({converted.label, converted.data});
  require(after.links.size() == before.links.size() && after.error.has_value() == before.error.has_value(),
          "conversion keeps the chain");
  if (converted.warning) {
    check_error(*converted.warning, message);
    require(after.body.data == before.body.data && after.body.label.coding == before.body.label.coding,
            "what is not converted keeps its bytes and its label");
  }
  const std::size_t buffer_size = message.data.size() * 7 / 8;
  require(cut_message(message, buffer_size).size() == buffer_size, "a cut message fills the buffer");
}

void check_command(const MessageInput& input) {
  const auto& [message, reader_coding] = input;
  if (const auto sound = check_headers(message); !sound) check_error(sound.error(), message);
  if (const auto response = decode_response(message); !response) check_error(response.error(), message);
  check_conversion(message, reader_coding);
  require(without_properties(message).joined().ends_with(read_chain(message).body.data), "properties go, bodies stay");

  const auto decoded = decode_valid_command(message);
  if (!decoded) {
    check_error(decoded.error().error, message);
    return check_response({Completion::failed, decoded.error()}, message);
  }
  check_response({.subscription = decoded->command}, message);
  check_rewriting(*decoded, reader_coding);
  if (decoded->command.verb == Verb::publish) check_rendering(*decoded, reader_coding);
}

}  // namespace psgate::fuzz
