// Converts a message of any format for its reader, and cuts it for a short buffer.
#include "codec/chain.hpp"
#include "codec/convert_message.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/mutator.hpp"

namespace psgate::fuzz {
namespace {

using namespace codec;

Payload payload_of(const Converted& converted) { return {converted.label, converted.data}; }

void check_converted(const Converted& converted, Coding target) {
  const Converted twice = convert_message(payload_of(converted), target);
  require(!twice.warning, "what was converted can be converted again");
  // Other code pages have characters with two spellings, of which a second pass may pick the other.
  if (target.ccsid != ccsids::latin1) return;
  require(twice.data == converted.data, "converting twice is converting once");

  const Coding swapped{target.little_endian() ? encodings::big_endian : encodings::little_endian, target.ccsid};
  const Converted there = convert_message(payload_of(converted), swapped);
  if (there.warning) return;
  require(convert_message(payload_of(there), target).data == converted.data, "a message survives the other byte order");
}

void check_cut(const Payload& message, std::size_t buffer_size) {
  const Bytes cut = cut_message(message, buffer_size);
  require(cut.size() == std::min(buffer_size, message.data.size()), "a cut message fills the buffer");
  const Payload body = read_chain(message).body;
  const std::size_t kept = is_text(body.label.format) ? message.data.size() - body.data.size() : cut.size();
  require(message.data.starts_with(cut.substr(0, kept)), "cutting changes nothing but a text body");
}

void check_message(const MessageInput& input) {
  const auto& [message, target] = input;
  check_conversion(message, target);
  const Converted converted = convert_message(message, target);
  require(converted.label.format == message.label.format, "conversion keeps the format");
  if (!converted.warning) check_converted(converted, target);
  const std::size_t size = converted.data.size();
  for (const std::size_t buffer_size : {size / 2, size - 1, size + 1}) check_cut(payload_of(converted), buffer_size);
}

}  // namespace
}  // namespace psgate::fuzz

using namespace psgate;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const auto input = fuzz::read_message(fuzz::view_of(data, size), std::nullopt)) fuzz::check_message(*input);
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  return fuzz::mutate_message({data, size, room}, seed, std::nullopt);
}
