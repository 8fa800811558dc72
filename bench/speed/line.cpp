#include "bench/speed/line.hpp"

#include <boost/endian/conversion.hpp>

namespace psgate::bench {
namespace {

std::uint32_t word_at(codec::ByteView bytes, std::size_t offset) {
  return boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(&bytes[offset]));
}

}  // namespace

std::optional<std::size_t> whole_segment(codec::ByteView input) {
  if (input.size() < wire::segment_header_size || input.size() < word_at(input, 4)) return std::nullopt;
  return word_at(input, 4);
}

codec::ByteView Line::reply() {
  input_.erase(0, whole_segment(input_).value_or(0));
  while (!whole_segment(input_)) input_ += must(socket_.receive());
  if (const std::uint32_t reason = word_at(input_, wire::segment_header_size + 8); reason != 0) {
    throw std::runtime_error("a call ended with " + describe(static_cast<codec::Reason>(reason)));
  }
  return codec::ByteView(input_).substr(0, word_at(input_, 4));
}

codec::Bytes publish_call(Client& client, const std::string& topic, bool persistent) {
  const Queue stream = client.open(tests::default_stream, wire::open_options::output);
  const codec::Md md{.persistence = persistent ? mqper_persistent : mqper_not_persistent};
  return publish_request(stream, topic, md, body_for(0)).bytes;
}

void set_number(codec::Bytes& call, std::uint64_t number) {
  std::memcpy(&call[call.size() - sizeof number], &number, sizeof number);
}

std::uint64_t number_in(codec::ByteView message) {
  std::uint64_t number = 0;
  std::memcpy(&number, &message[message.size() - sizeof number], sizeof number);
  return number;
}

}  // namespace psgate::bench
