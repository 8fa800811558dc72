// Takes a message through the codec's plain readers and writers, and through the general code that they stand in for.
// The fuzz target `plain` and tests/codec/plain_test.cpp share it.
#pragma once

#include <algorithm>
#include <tuple>

#include "codec/chain.hpp"
#include "codec/folder.hpp"
#include "codec/header_walk.hpp"
#include "codec/in_full.hpp"
#include "codec/plain_writer.hpp"
#include "codec/pubsub/psc_scanner.hpp"
#include "codec/reader.hpp"
#include "codec/writer.hpp"

namespace psgate::fuzz::both_ways {

// Every member counts. The structured bindings stop compiling when a type gains one.
struct Same {
  bool operator()(const codec::Error& a, const codec::Error& b) const {
    const auto& [reason, detail, field, offset, truncated, other_byte_order] = a;
    return std::tie(reason, detail, field, offset, truncated, other_byte_order) ==
           std::tie(b.reason, b.detail, b.field, b.offset, b.truncated, b.other_byte_order);
  }
  bool operator()(const codec::Problem& a, const codec::Problem& b) const {
    const auto& [error, parameter, unknown_name, value, position, underlying, user_id] = a;
    return (*this)(error, b.error) &&
           std::tie(parameter, unknown_name, value, position, underlying, user_id) ==
               std::tie(b.parameter, b.unknown_name, b.value, b.position, b.underlying, b.user_id);
  }
  bool operator()(const codec::Payload& a, const codec::Payload& b) const {
    return a.label == b.label && a.data.data() == b.data.data() && a.data.size() == b.data.size();
  }
  bool operator()(const codec::Spliced& a, const codec::Spliced& b) const {
    return a.headers == b.headers && (*this)(codec::Payload{a.label, a.body}, codec::Payload{b.label, b.body});
  }
  bool operator()(const codec::FolderText& a, const codec::FolderText& b) const {
    const auto& [xml, offset, was_utf16] = a;
    return std::tie(xml, offset, was_utf16) == std::tie(b.xml, b.offset, b.was_utf16);
  }
  bool operator()(const codec::PcfParameter& a, const codec::PcfParameter& b) const {
    const auto& [type, id, ccsid, filter_operator, integers, strings, members, offset, size] = a;
    return (*this)(members, b.members) &&
           std::tie(type, id, ccsid, filter_operator, integers, strings, offset, size) ==
               std::tie(b.type, b.id, b.ccsid, b.filter_operator, b.integers, b.strings, b.offset, b.size);
  }
  bool operator()(const codec::Pcf& a, const codec::Pcf& b) const {
    const auto& [header, parameters, trailing] = a;
    return codec::write(header, {}).value() == codec::write(b.header, {}).value() && trailing == b.trailing &&
           (*this)(parameters, b.parameters);
  }
  bool operator()(const codec::CommandMessage& a, const codec::CommandMessage& b) const {
    const auto& [dialect, command, folders, pcf, body] = a;
    return dialect == b.dialect && command == b.command && (*this)(folders, b.folders) && (*this)(body, b.body) &&
           (pcf && b.pcf ? (*this)(*pcf, *b.pcf) : !pcf && !b.pcf);
  }
  template <class T>
  bool operator()(const std::vector<T>& a, const std::vector<T>& b) const {
    return std::ranges::equal(a, b, *this);
  }
  template <class T, class Fault>
  bool operator()(const tl::expected<T, Fault>& a, const tl::expected<T, Fault>& b) const {
    if (!a || !b) return !a && !b && (*this)(a.error(), b.error());
    if constexpr (std::is_void_v<T>) {
      return true;
    } else {
      return (*this)(*a, *b);
    }
  }
};
inline constexpr Same same;

inline bool walk_agrees(const codec::Payload& message) {
  const codec::Chain chain = read_chain(message);
  codec::HeaderWalk walk(message);
  for (const codec::Link& link : chain.links) {
    if (!walk.step() || walk.label() != link.label || walk.offset() != link.offset || walk.end() != link.end ||
        walk.rest().label != link.next) {
      return false;
    }
  }
  return !walk.step() && same(walk.rest(), chain.body);
}

inline bool scanner_agrees(const codec::FolderText& folder) {
  if (folder.xml.find('\0') != std::string::npos) return true;
  codec::Element scanned{"psc"};
  codec::PscScanner scanner(folder.xml);
  for (std::string_view name, value; scanner.next(name, value);) {
    scanned.children.push_back({std::string(name), std::string(value)});
  }
  return !scanner.finished() || scanned.children.empty() || parse_folder(folder) == scanned;
}

inline bool writers_agree(std::span<const codec::FolderText> folders, const codec::Payload& rest,
                          codec::Coding coding) {
  const codec::Spliced behind{rest.label, "headers", rest.data};
  codec::Spliced written = behind;
  const bool wrote_rfh2 = prepend_plain_rfh2(folders, coding, written);
  if (!same(written, wrote_rfh2 ? prepend(make_rfh2(folders, coding).value(), coding, behind).value() : behind)) {
    return false;
  }
  const codec::ByteView text = rest.data.substr(0, 50);
  codec::Rfh rfh;
  rfh.name_value_string.append(text).resize(codec::padded_to_word(text.size()), blank_of(coding));
  written = behind;
  const bool wrote_rfh = prepend_plain_rfh(text, coding, written);
  return same(written, wrote_rfh ? prepend(rfh, coding, behind).value() : behind);
}

// Naming the structure's type picks the general code.
inline bool descriptors_agree(codec::ByteView bytes, codec::Coding from, codec::Coding to) {
  codec::Md plain, in_full;
  codec::Reader reader(bytes, from), general_reader(bytes, from);
  reader.structure(plain);
  general_reader.structure<codec::Md>(in_full);
  if (!same(reader.status(), general_reader.status())) return false;
  if (!reader.ok()) return true;
  codec::Writer writer(to, codec::Writer::Overflow::cut), general_writer(to, codec::Writer::Overflow::cut);
  writer.structure(plain);
  general_writer.structure<codec::Md>(plain);
  writer.reserved(sizeof(codec::Grouping));
  general_writer.reserved(sizeof(codec::Grouping));
  return plain == in_full && reader.offset() == general_reader.offset() &&
         writer.finish().value_or("") == general_writer.finish().value_or("");
}

// Names the first thing on which the two ways differ, or is empty. Headers are written as `coding` says.
inline std::string_view difference(const codec::Payload& message, codec::Coding coding) {
  if (!same(decode_command(message), decode_command_in_full(message))) return "decode_command";
  if (!same(check_headers(message), check_headers_in_full(message))) return "check_headers";
  if (!walk_agrees(message)) return "HeaderWalk";
  codec::Payload rest = message, rest_in_full = message;
  const auto folders = take_folders(message.data, rest);
  if (!same(folders, take_folders_in_full(message.data, rest_in_full)) || !same(rest, rest_in_full)) {
    return "take_folders";
  }
  if (folders && !std::ranges::all_of(*folders, scanner_agrees)) return "PscScanner";
  if (folders && !writers_agree(*folders, rest, coding)) return "the plain writers";
  if (!descriptors_agree(message.data, message.label.coding, coding)) return "the MQMD's reader or writer";
  return {};
}

}  // namespace psgate::fuzz::both_ways
