#include "codec/channel/var_string.hpp"
#include "ccsid/surrogates.hpp"

namespace psgate::codec::channel {

void VarString::answer(std::string_view whole) {
  if (buffer_size <= 0) return;
  const auto continues_a_character = [&] { return (static_cast<unsigned char>(whole.front()) & 0xC0) == 0x80; };
  whole.remove_prefix(whole.size() - std::min(whole.size(), static_cast<std::size_t>(buffer_size)));
  while (!whole.empty() && continues_a_character()) whole.remove_prefix(1);
  text = whole;
}

void StringArea<Reader>::field(std::string_view name, VarString& value, Reason reason) {
  std::uint32_t offset = 0, length = 0;
  reader_.reserved(4);
  reader_.integer(name, offset);
  reader_.integer(name, value.buffer_size);
  reader_.integer(name, length);
  reader_.integer(name, value.ccsid);
  if (value.ccsid <= 0) value.ccsid = reader_.coding().ccsid;
  if (!reader_.ok() || length == 0) return;
  if (offset > structure_.size() || length > structure_.size() - offset) {
    return reader_.reject(fmt::format("its {} bytes at offset {} lie outside the call", length, offset), reason);
  }
  auto text = decode_text(structure_.substr(offset, length), {reader_.coding().encoding, value.ccsid});
  if (!text) return reader_.reject(std::move(text.error().detail), reason);
  value.text = ccsid::join_surrogates(std::move(*text));
  end_ = std::max(end_, padded_to_word(std::size_t{offset} + length));
}

void StringArea<Reader>::finish() {
  const std::size_t read = structure_.size() - reader_.remaining();
  if (end_ > read) reader_.reserved(std::min(end_ - read, reader_.remaining()));
}

void StringArea<Writer>::field(std::string_view name, const VarString& value, Reason /*reason*/) {
  // In UTF-8, and labelled so, if the caller's code page cannot hold it.
  const auto converted =
      value.ccsid == ccsids::utf8 && writer_.is_for_java
          ? ccsid::split_surrogates(value.text)
          : ccsid::convert_exactly(value.text, ccsid::utf8, {value.ccsid, writer_.coding().little_endian()});
  writer_.reserved(4);
  const Bytes& bytes = strings_.emplace_back(writer_.length_placeholder(), converted.value_or(value.text)).second;
  writer_.integer(name, value.buffer_size);
  writer_.integer(name, static_cast<std::int32_t>(bytes.size()));
  writer_.integer(name, converted ? value.ccsid : ccsids::utf8);
}

void StringArea<Writer>::finish() {
  for (const auto& [place, bytes] : strings_) {
    writer_.patch_length(place, writer_.size() - start_);
    writer_.append(bytes);
    writer_.pad_to_word('\0');
  }
}

}  // namespace psgate::codec::channel
