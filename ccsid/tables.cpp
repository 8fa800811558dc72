#include "ccsid/tables.hpp"

#include <algorithm>
#include <list>
#include <utility>

#include "ccsid/character_table.hpp"
#include "ccsid/converter.hpp"
#include "ccsid/transcode.hpp"
#include "ccsid/utf16.hpp"

namespace psgate::ccsid {
namespace {

// Peers choose the pages, so a thread keeps only the tables that it used last.
constexpr std::size_t most_character_tables = 16;

CharacterTable& character_table(CodePage from, CodePage to) {
  thread_local std::list<CharacterTable> tables;
  thread_local unsigned generation = 0;
  if (std::exchange(generation, settings_generation) != settings_generation) tables.clear();
  const Converter *source = Converter::find(from), *target = Converter::find(to);
  const auto found = std::ranges::find_if(tables, [&](const auto& table) { return table.joins(source, target); });
  if (found != tables.end()) {
    tables.splice(tables.begin(), tables, found);
    return tables.front();
  }
  if (tables.size() == most_character_tables) tables.pop_back();
  return tables.emplace_front(from, to);
}

// `start` is what the first bytes of the text became, one for one.
[[gnu::noinline]] std::optional<std::string> finish_by_character(std::string start, std::string_view text,
                                                                 CodePage from, CodePage to) {
  if (takes_order_from_encoding(from.ccsid)) {
    start.clear();
    honour_byte_order_mark(text, from);
  }
  if (!character_table(from, to).translate(text.substr(start.size()), start)) return std::nullopt;
  return start;
}

[[gnu::noinline]] std::optional<std::string> convert_with_utf16(std::string_view text, CodePage from, CodePage to) {
  if (Converter::find(from)->layout() == Layout::utf8) return utf8_to_utf16(text, Converter::find(to)->byte_order());
  return finish_by_character({}, text, from, to);
}

[[gnu::noinline]] const ByteTable& make_byte_table(CodePage from, CodePage to) {
  const auto convert_byte = [&](std::string_view byte) { return transcode_exactly(byte, from, to); };
  return Converter::find(from)->byte_tables.try_emplace(Converter::find(to), convert_byte).first->second;
}

}  // namespace

// Most calls are for a few bytes of ASCII, so whatever those do not need is kept out of line.
std::optional<std::string> convert_by_table(std::string_view text, CodePage from, CodePage to) {
  const Converter *source = Converter::find(from), *target = Converter::find(to);
  if (!source || !target) return std::nullopt;
  if (source == target) return std::optional<std::string>(std::in_place, text);
  if (source->layout() == Layout::other || target->layout() == Layout::other) return std::nullopt;
  if (source->layout() == Layout::utf16 || target->layout() == Layout::utf16) return convert_with_utf16(text, from, to);

  const auto known = source->byte_tables.find(target);
  const ByteTable& table = known != source->byte_tables.end() ? known->second : make_byte_table(from, to);
  if (table.keeps(text)) return std::optional<std::string>(std::in_place, text);
  std::string start = table.translate_start(text);
  if (start.size() == text.size()) return start;
  if (source->layout() == Layout::single_byte && target->layout() == Layout::single_byte) return std::nullopt;
  return finish_by_character(std::move(start), text, from, to);
}

}  // namespace psgate::ccsid
