// Inspecting never fails, and composing its JSON gives the same bytes. Input that starts with { goes to the composer.
#include <algorithm>
#include <sstream>

#include "codec/inspect/json.hpp"
#include "codec/inspect/rewrite.hpp"
#include "codec/inspect/text_view.hpp"
#include "fuzz/checks.hpp"

namespace psgate::codec::inspect {
namespace {

using fuzz::require;

void check(const DumpedMessage& message) {
  const Inspection inspection = inspect(message);
  std::string text = to_text(inspection, "", {.hex = message.data.size() % 2 == 0});
  std::erase(text, '\n');
  require(ccsid::is_valid_utf8(text) && std::ranges::none_of(text, [](char byte) { return (byte & 0xE0) == 0; }),
          "the text holds no control character");

  const std::string json = to_json(inspection, "", 1);
  std::istringstream input(json);
  Bytes composed;
  const Status status = compose(input, [&](const DumpedMessage& again) { composed = again.data; });
  if (inspection.faults.empty()) require(status && composed == message.data, "the JSON composes to the same bytes");

  const auto dialect = static_cast<Dialect>(message.data.size() % 3);
  const auto rewritten = rewrite({inspection.label, message.data}, {.dialect = dialect});
  if (rewritten)
    require(inspection.dialect.has_value() || !inspection.faults.empty(), "a command that can be rewritten is seen");
}

}  // namespace
}  // namespace psgate::codec::inspect

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace psgate::codec;
  const Bytes bytes(data, data + size);
  std::istringstream json(bytes);
  if (bytes.starts_with('{')) {
    std::ignore = inspect::compose(json, inspect::check);
  } else {
    inspect::check({.data = bytes});
  }
  return 0;
}
