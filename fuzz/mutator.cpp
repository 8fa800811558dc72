#include "fuzz/mutator.hpp"

#include <algorithm>
#include <random>
#include <span>

#include "codec/chain.hpp"
#include "codec/channel/calls.hpp"
#include "codec/pcf.hpp"
#include "codec/reader.hpp"
#include "codec/rfh.hpp"
#include "codec/writer.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace psgate::fuzz {
namespace {

using namespace codec;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  std::size_t below(std::size_t limit) { return engine_() % limit; }

 private:
  std::minstd_rand engine_;
};

// Four bytes of an input that must change when the part from `begin` to `end` changes size.
struct Length {
  std::size_t offset;
  Coding coding;
  std::size_t begin, end;

  [[nodiscard]] std::uint32_t get(ByteView input) const {
    std::uint32_t value = 0;
    Reader(input, coding, offset).integer("Length", value);
    return value;
  }
  void set(Bytes& input, std::uint32_t value) const {
    Writer writer(coding);
    writer.integer("Length", value);
    input.replace(offset, sizeof value, writer.finish().value());
  }
};

// Finds lengths with the product's own parsers, as far as those get. Every view is a part of the input.
class LengthFinder {
 public:
  explicit LengthFinder(ByteView input) : input_(input) {}

  void message(const Payload& message) {
    const Chain chain = read_chain(message);
    for (const Link& link : chain.links) header(link, message.data.substr(link.offset, link.end - link.offset));
    if (is_pcf(chain.body.label.format)) pcf(chain.body.data, chain.body.label.coding);
  }

  void step(const Step& step, Coding coding) {
    add(step.data.data() - Step::header_size + Step::length_offset, {}, step.data);
    if (step.action == Step::Action::call) call(static_cast<channel::SegmentType>(step.argument), step.data, coding);
    if (step.action == Step::Action::bytes) segments(step.data);
  }

  std::vector<Length> found;

 private:
  void add(const char* field, Coding coding, ByteView measured) {
    const auto begin = static_cast<std::size_t>(measured.data() - input_.data());
    found.push_back({static_cast<std::size_t>(field - input_.data()), coding, begin, begin + measured.size()});
  }

  void header(const Link& link, ByteView bytes) {
    if (std::holds_alternative<Dlh>(link.header) || std::holds_alternative<Xqh>(link.header)) return;
    const Coding coding = link.label.coding;
    add(&bytes[8], coding, bytes.substr(12));
    if (std::holds_alternative<Eph>(link.header)) pcf(bytes.substr(Eph::pcf_offset), coding);
    if (const auto* rfh2 = std::get_if<Rfh2>(&link.header)) {
      std::size_t at = Rfh2::fixed_size;
      for (const ByteView folder : split_folders(*rfh2, coding, 0).value_or(std::vector<ByteView>())) {
        add(&bytes[at], coding, bytes.substr(at + 4, folder.size()));
        at += 4 + folder.size();
      }
    }
  }

  void pcf(ByteView bytes, Coding coding) {
    if (const auto parsed = read_pcf(bytes, coding)) parameters(parsed->parameters, bytes, coding);
  }

  void parameters(const std::vector<PcfParameter>& list, ByteView bytes, Coding coding) {
    for (const PcfParameter& parameter : list) {
      const ByteView whole = bytes.substr(parameter.offset, Length{parameter.offset + 4, coding}.get(bytes));
      add(&whole[4], coding, whole.substr(8));
      if (parameter.type == PcfType::string) add(&whole[16], coding, whole.substr(20));
      if (parameter.type == PcfType::byte_string) add(&whole[12], coding, whole.substr(16));
      parameters(parameter.members, bytes, coding);
    }
  }

  void segments(ByteView stream) {
    for (;;) {
      const auto segment = channel::read_segment(stream, stream.size()).value_or(std::nullopt);
      if (!segment) return;
      add(&stream[4], {}, segment->body);
      call(segment->header.type, segment->body, segment->header.coding);
      stream.remove_prefix(segment->size());
    }
  }

  void call(channel::SegmentType type, ByteView body, Coding coding) {
    if (type != channel::SegmentType::put && type != channel::SegmentType::put1) return;
    Reader reader(body, coding);
    reader.take("API header", channel::ApiHeader::size);
    if (type == channel::SegmentType::put1 && !read<channel::Od>(reader)) return;
    const auto put = read<channel::PutCall>(reader);
    if (!put) return;
    add(reader.rest().data() - 4, coding, reader.rest());
    message({put->md.next, reader.rest()});
  }

  ByteView input_;
};

void falsify(Bytes& input, const Length& length, Dice& dice) {
  const std::uint32_t value = length.get(input);
  const auto rest = static_cast<std::uint32_t>(input.size() - length.offset);
  const std::uint32_t choices[] = {0,
                                   value - 4,
                                   value - 1,
                                   value + 1,
                                   value + 4,
                                   rest,
                                   rest + 4,
                                   0x7FFFFFFC,
                                   0x80000000,
                                   0xFFFFFFFF,
                                   __builtin_bswap32(value)};
  length.set(input, choices[dice.below(std::size(choices))]);
}

// Mutates a piece of what one length measures, and repairs every length around it.
void edit_inside(Bytes& input, std::span<const Length> lengths, Dice& dice) {
  constexpr std::size_t longest_piece = 48, most_growth = 64;
  const Length& chosen = lengths[dice.below(lengths.size())];
  const std::size_t begin = chosen.begin + dice.below(chosen.end - chosen.begin + 1);
  const std::size_t size = std::min(chosen.end - begin, 1 + dice.below(longest_piece));
  const std::size_t room = size + (size == 0 || dice.below(2) == 0 ? most_growth : 0);
  Bytes piece = input.substr(begin, size);
  piece.resize(room);
  piece.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(piece.data()), size, room));

  // Most of MQ's lengths are multiples of four. Padding at the end of the part does not spoil the edit.
  const std::size_t padding = dice.below(8) == 0 ? 0 : (size - piece.size()) % 4;
  const auto growth = static_cast<std::uint32_t>(piece.size() + padding - size);
  for (const Length& length : lengths) {
    if (length.begin <= begin && chosen.end <= length.end) length.set(input, length.get(input) + growth);
  }
  input.insert(chosen.end, padding, '\0');
  input.replace(begin, size, piece);
}

std::size_t store(ByteView input, Buffer buffer) {
  const std::size_t size = std::min(input.size(), buffer.room);
  std::copy_n(input.begin(), size, buffer.data);
  return size;
}

// `plain_percent` of the mutations are libFuzzer's own, of the whole input.
std::size_t mutate(Buffer buffer, std::span<const Length> lengths, std::size_t plain_percent, Dice& dice) {
  if (lengths.empty() || dice.below(100) < plain_percent)
    return LLVMFuzzerMutate(buffer.data, buffer.size, buffer.room);
  Bytes input(view_of(buffer.data, buffer.size));
  if (dice.below(10) == 0) {
    falsify(input, lengths[dice.below(lengths.size())], dice);
  } else {
    edit_inside(input, lengths, dice);
  }
  return store(input, buffer);
}

void rearrange(std::vector<Step>& steps, Dice& dice) {
  const auto any = [&] { return steps.begin() + static_cast<std::ptrdiff_t>(dice.below(steps.size())); };
  const auto step = any(), other = any();
  switch (dice.below(5)) {
    case 0:
      steps.erase(step);
      break;
    case 1:
      steps.insert(other, Step(*step));
      break;
    case 2:
      std::iter_swap(step, other);
      break;
    case 3:
      step->flags ^= static_cast<std::uint8_t>(1U << dice.below(3));
      break;
    default:
      constexpr Step::Action events[] = {Step::Action::connect, Step::Action::advance, Step::Action::disconnect,
                                         Step::Action::crash};
      steps.insert(step,
                   {events[dice.below(std::size(events))], other->flags, static_cast<std::uint8_t>(dice.below(256))});
  }
}

std::size_t store(std::span<const Step> steps, Buffer buffer) {
  Bytes input;
  for (const Step& step : steps) input += write_step(step);
  return store(input, buffer);
}

}  // namespace

std::size_t mutate_message(Buffer buffer, unsigned seed, std::optional<std::string_view> format) {
  Dice dice(seed);
  const ByteView input = view_of(buffer.data, buffer.size);
  LengthFinder finder(input);
  if (const auto parsed = read_message(input, format)) finder.message(parsed->message);
  return mutate(buffer, finder.found, 40, dice);
}

std::size_t mutate_conversation(Buffer buffer, unsigned seed) {
  Dice dice(seed);
  const ByteView input = view_of(buffer.data, buffer.size);
  std::vector<Step> steps = read_steps(input);
  if (!steps.empty() && dice.below(4) == 0) {
    rearrange(steps, dice);
    return store(steps, buffer);
  }
  LengthFinder finder(input);
  Coding codings[2];
  for (const Step& step : steps) {
    if (step.action == Step::Action::connect)
      codings[step.connection()] = coding_from(static_cast<char>(step.argument));
    if (!step.data.empty()) finder.step(step, codings[step.connection()]);
  }
  return mutate(buffer, finder.found, 10, dice);
}

std::size_t splice_conversations(ByteView first, ByteView second, Buffer out, unsigned seed) {
  Dice dice(seed);
  std::vector<Step> steps = read_steps(first);
  const std::vector<Step> more = read_steps(second);
  steps.resize(dice.below(steps.size() + 1));
  steps.insert(steps.end(), more.begin() + static_cast<std::ptrdiff_t>(dice.below(more.size() + 1)), more.end());
  return store(steps, out);
}

}  // namespace psgate::fuzz
