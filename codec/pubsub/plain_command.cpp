#include "codec/pubsub/plain_command.hpp"

#include "codec/pubsub/dialects.hpp"
#include "codec/pubsub/psc_scanner.hpp"
#include "codec/rfh_view.hpp"

namespace psgate::codec {
namespace {

bool stores(Command& command, const Parameter& known, ValueView value, Dialect dialect) {
  return store_value(command, known, value, dialect) == Refusal::none;
}

// Makes `text` a view of its UTF-8 form, up to any NUL. Declines text that would need a substitute.
bool view_as_utf8(ByteView& text, Coding coding, std::optional<std::string>& room) {
  if (coding.ccsid != ccsids::utf8) {
    room = ccsid::convert_exactly(text, coding.page(), ccsid::utf8);
    if (!room) return false;
    text = *room;
  }
  text = text.substr(0, text.find('\0'));
  return true;
}

namespace plain_rfh1 {

// False if there are none.
bool skip_blanks(std::string_view& text) {
  if (!text.starts_with(' ')) return false;
  do {
    text.remove_prefix(1);
  } while (text.starts_with(' '));
  return true;
}

// Takes a token, and the blanks after it, off the front of the text. Declines a quote that is written twice.
bool take_token(std::string_view& text, std::string_view& token) {
  if (text.empty()) return false;
  if (text.front() == '"') {
    const std::size_t quote = text.find('"', 1);
    if (quote == std::string_view::npos) return false;
    token = text.substr(1, quote - 1);
    text.remove_prefix(quote + 1);
  } else {
    token = text.substr(0, text.find(' '));
    text.remove_prefix(token.size());
  }
  return skip_blanks(text) || text.empty();
}

bool read_pairs(std::string_view text, Command& command) {
  std::string_view name, value;
  if (!text.starts_with(rfh1_dialect::command_tag)) return false;
  text.remove_prefix(rfh1_dialect::command_tag.size());
  if (!skip_blanks(text) || !take_token(text, value)) return false;
  const auto verb = find_verb(value);
  if (!verb) return false;
  command.verb = *verb;
  while (!text.empty()) {
    if (!take_token(text, name) || !take_token(text, value)) return false;
    if (const Parameter* known = find_rfh1_parameter(name)) {
      if (!stores(command, *known, value, Dialect::rfh1)) return false;
    } else if (name.starts_with("MQ")) {
      return false;
    } else {
      rfh1_dialect::add_own_pair(command, name, value);
    }
  }
  return true;
}

bool read(const Payload& message, CommandMessage& decoded) {
  const Coding coding = message.label.coding;
  RfhView header;
  if (!view_rfh(message.data, coding, header)) return false;
  ByteView text = header.name_value_string;
  while (text.ends_with('\0')) text.remove_suffix(1);
  if (text.find('\0') != ByteView::npos) return false;  // IBM's Java class puts one between pairs.
  std::optional<std::string> room;
  if (coding.ccsid != ccsids::utf8 && !view_as_utf8(text, coding, room)) return false;
  if (!read_pairs(text, decoded.command)) return false;

  decoded.body.label.format = std::move(header.next.format);
  decoded.body.label.coding = inherited(header.next.coding, coding);
  decoded.body.data = header.following;
  if (decoded.body.label.format == formats::rfh2) take_application_folders(message.data, decoded);
  return true;
}

}  // namespace plain_rfh1

namespace plain_rfh2 {

bool read_psc(std::string_view xml, Command& command) {
  PscScanner scanner(xml);
  std::string_view name, value;
  if (!scanner.next(name, value) || name != "Command") return false;
  const auto verb = find_verb(value);
  if (!verb || !rfh2_dialect::has_verb(*verb)) return false;
  command.verb = *verb;
  while (scanner.next(name, value)) {
    if (const Parameter* known = find_psc_parameter(name)) {
      if (!stores(command, *known, value, Dialect::rfh2)) return false;
    } else if (command.verb != Verb::publish || name == "Command") {
      return false;
    } else {
      command.extensions.push_back({std::string(name), std::string(value)});
    }
  }
  return scanner.finished();
}

bool read(const Payload& message, CommandMessage& decoded) {
  bool has_psc = false;
  const auto read_folder = [&](std::string_view xml, std::size_t offset) {
    if (xml.starts_with(PscScanner::opening)) return !std::exchange(has_psc, true) && read_psc(xml, decoded.command);
    decoded.folders.push_back({std::string(xml), offset});
    return folder_name(decoded.folders.back()) != "psc";
  };
  decoded.body = message;
  return visit_plain_folders(message.data, decoded.body, read_folder) && has_psc;
}

}  // namespace plain_rfh2

namespace plain_pcf {

// An MQCFIN or an MQCFST.
struct Structure {
  std::int32_t id = 0, ccsid = ccsids::undefined;
  ValueView value;
};

bool take_structure(PlainReader& reader, Structure& structure) {
  constexpr std::int32_t integer_size = 16, string_fixed_size = 20;
  if (!reader.has(integer_size)) return false;
  const auto type = static_cast<PcfType>(reader.word());
  const std::int32_t length = reader.word();
  structure.id = reader.word();
  if (type == PcfType::integer) {
    structure.value = reader.word();
    return length == integer_size;
  }
  structure.ccsid = reader.word();
  if (type != PcfType::string || length < string_fixed_size || length % 4 != 0 || !reader.has(length - integer_size)) {
    return false;
  }
  const auto size = static_cast<std::size_t>(reader.word());
  const ByteView padded = reader.take(length - string_fixed_size);
  structure.value = padded.substr(0, size);
  return size <= padded.size();
}

void keep_as_data(const Structure& structure, std::size_t offset, std::size_t end, std::vector<PcfParameter>& data) {
  PcfParameter& kept = data.emplace_back();
  kept.id = structure.id;
  kept.offset = offset;
  kept.size = end - offset;
  if (const auto* text = std::get_if<ByteView>(&structure.value)) {
    kept.type = PcfType::string;
    kept.ccsid = structure.ccsid;
    kept.strings.emplace_back(*text);
  } else {
    kept.integers.push_back(std::get<std::int32_t>(structure.value));
  }
}

// `options_seen` has a bit for each Param, since PCF gives all of a parameter's options at once.
bool store(const Structure& structure, const Parameter& known, Coding coding, Command& command,
           unsigned& options_seen) {
  if (known.is_integer() != std::holds_alternative<std::int32_t>(structure.value)) return false;
  if (known.is_integer()) {
    const unsigned bit = std::holds_alternative<Parameter::Options>(known.slot) ? 1U << static_cast<int>(known.id) : 0;
    return (std::exchange(options_seen, options_seen | bit) & bit) == 0 &&
           stores(command, known, structure.value, Dialect::pcf);
  }
  if (structure.ccsid != ccsids::undefined) coding.ccsid = structure.ccsid;
  ByteView text = std::get<ByteView>(structure.value);
  std::optional<std::string> room;
  return view_as_utf8(text, coding, room) && stores(command, known, text, Dialect::pcf);
}

bool is_sound(const Cfh& header) {
  return header.type == PcfType::command && header.struc_length == Cfh::size && header.version >= 1 &&
         header.version <= 3 && !word_of(static_cast<Verb>(header.command)).empty() && header.msg_seq_number == 1 &&
         header.control == 1 && header.parameter_count >= 0;
}

bool read(const Payload& message, CommandMessage& decoded) {
  const Coding coding = message.label.coding;
  PlainReader reader(message.data, coding);
  if (!coding.has_byte_order() || !reader.has(Cfh::size)) return false;
  Cfh header;
  Cfh::fields(header, reader);
  if (!is_sound(header)) return false;
  decoded.command.verb = static_cast<Verb>(header.command);
  const bool is_publication = decoded.command.verb == Verb::publish;
  if (is_publication) {
    decoded.pcf.emplace().header = header;
    decoded.body.label.format.append(message.label.format);
  }

  const auto offset = [&] { return message.data.size() - reader.rest().size(); };
  unsigned options_seen = 0;
  for (std::int32_t left = header.parameter_count; left > 0; --left) {
    const std::size_t start = offset();
    Structure structure;
    if (!take_structure(reader, structure)) return false;
    const Parameter* known = find_pcf_parameter(structure.id);
    if (is_publication && pcf_dialect::is_publication_data(known)) {
      keep_as_data(structure, start, offset(), decoded.pcf->parameters);
    } else if (!known || !store(structure, *known, coding, decoded.command, options_seen)) {
      return false;
    }
  }
  decoded.body.label.coding = coding;
  decoded.body.data = reader.rest();
  return is_publication || reader.rest().empty();
}

}  // namespace plain_pcf
}  // namespace

// Flattened to save the calls between these small steps; the rare ones are marked noinline. Without `hot`, GCC takes
// what lies behind so many early returns to be seldom run, and calls memcmp for each comparison.
[[gnu::flatten, gnu::hot]] bool read_plain_command(const Payload& message, CommandMessage& decoded) {
  const auto dialect = dialect_of(message.label.format);
  if (!dialect) return false;
  decoded.dialect = *dialect;
  decoded.command.wildcards = wildcards_of(*dialect);
  return *dialect == Dialect::rfh1   ? plain_rfh1::read(message, decoded)
         : *dialect == Dialect::rfh2 ? plain_rfh2::read(message, decoded)
                                     : plain_pcf::read(message, decoded);
}

}  // namespace psgate::codec
