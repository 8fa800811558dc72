#include "codec/inspect/rewrite.hpp"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>

#include "codec/chain.hpp"
#include "codec/convert_message.hpp"
#include "codec/inspect/listed_properties.hpp"
#include "codec/inspect/mislabel.hpp"
#include "codec/pubsub/parameters.hpp"
#include "codec/pubsub/response.hpp"

namespace psgate::codec::inspect {
namespace {

using Losses = std::vector<std::string>;

// Neither scheme can say all that the other can, so a level with a wildcard becomes the nearest that covers it.
std::string respell(const std::string& pattern, Wildcards to, Losses& losses) {
  std::vector<std::string> levels;
  boost::split(levels, pattern, [](char character) { return character == '/'; });
  bool exact = true;
  for (std::string& level : levels) {
    const bool is_level_wildcard = level == "#" || level == "+";
    const auto plain = to == Wildcards::levels ? unescape_topic(level) : level;
    exact = exact && plain && !is_level_wildcard;
    level = to == Wildcards::levels ? plain.value_or("#") : is_level_wildcard ? "*" : escape_topic(level);
  }
  std::string respelt = boost::join(levels, "/");
  if (!exact)
    losses.push_back(fmt::format("pattern {} became {}, which does not match quite the same topics",
                                 codec::quoted(pattern), codec::quoted(respelt)));
  return respelt;
}

// Reads back what was written, so that no loss goes unnoticed.
void find_losses(const CommandMessage& before, const Spliced& written, Losses& losses) {
  const Bytes bytes = written.joined();
  const auto after = decode_command({written.label, bytes});
  std::vector<Item> kept = after ? items_of(after->command, Dialect::rfh2) : std::vector<Item>();
  const bool is_publication = before.command.verb == Verb::publish;
  for (const Item& item : items_of(before.command, Dialect::rfh2)) {
    const auto same = std::ranges::find_if(
        kept, [&](const Item& other) { return other.parameter == item.parameter && other.value == item.value; });
    const bool travels_as_data = is_publication && std::holds_alternative<Parameter::Data>(item.parameter->slot);
    if (same != kept.end()) {
      kept.erase(same);
    } else if (!travels_as_data || !after) {
      losses.push_back(
          fmt::format("{} {} is not carried", item.parameter->display_name(), codec::quoted(text_of(item.value))));
    }
  }
  const bool is_pcf_command = after && after->dialect == Dialect::pcf && !is_publication;
  if (is_pcf_command && (!before.body.data.empty() || !before.folders.empty()))
    losses.emplace_back("the command's folders and body are not carried");
  if (!before.command.user_pairs.empty() && (!after || is_pcf_command))
    losses.emplace_back("the application's own pairs are not carried");
  if (!before.command.extensions.empty() && (!after || after->command.extensions.empty())) {
    losses.push_back(fmt::format("{} is not carried", before.command.extensions.front().name));
  }
}

Result<Spliced> to_psprop(Payload message, const Rewriting& wanted, Losses& losses) {
  const auto decoded = decode_command(message);
  if (decoded && decoded->command.verb != Verb::publish)
    return fail(Reason::rfh_command_error, "only a publication has a PSPROP form");
  if (!decoded && !wanted.topic)
    return fail(decoded.error().error.reason, "it is not a Publish command, so it needs --topic");
  const CommandMessage publication = decoded ? *decoded : bare_publication(message);
  const Command& command = publication.command;
  PSGATE_TRY(Spliced rendered,
             render_publication(publication, {.psprop = *wanted.psprop,
                                              .compat_dialect = wanted.dialect,
                                              .properties = PropertyControl::all,
                                              .header_coding = message.label.coding,
                                              .topics = wanted.topic ? std::vector{*wanted.topic} : command.topics,
                                              .sub_point = command.sub_point}));
  CommandMessage expected = publication;
  if (wanted.psprop == PsProp::msgprop) {  // These became properties.
    expected.command.topics.clear();
    expected.command.data.clear();
    expected.command.pub_options = 0;
    expected.command.pub_time.reset();
    expected.command.seq_num.reset();
  }
  find_losses(expected, rendered, losses);
  return rendered;
}

Result<Spliced> to_dialect(Payload message, Dialect dialect, Losses& losses) {
  if (decode_response(message) && dialect_of(message.label.format) != dialect && !decode_command(message)) {
    losses.emplace_back("a response stays in its own dialect");
    return Spliced::of(message);
  }
  auto decoded = decode_command(message);
  if (!decoded) return tl::make_unexpected(std::move(decoded.error().error));
  Command& command = decoded->command;
  if (dialect == Dialect::rfh2 && (command.verb == Verb::reg_pub || command.verb == Verb::dereg_pub)) {
    return fail(Reason::rfh_command_error, "RFH2 has no {}", word_of(command.verb));
  }
  const Wildcards scheme = dialect == Dialect::rfh2 ? Wildcards::levels : Wildcards::characters;
  if (std::exchange(command.wildcards, scheme) != scheme && command.takes_patterns()) {
    for (std::string& pattern : command.topics) pattern = respell(pattern, scheme, losses);
  }
  decoded->dialect = dialect;
  PSGATE_TRY(Spliced encoded, encode_command(*decoded, message.label.coding));
  find_losses(*decoded, encoded, losses);
  return encoded;
}

// Leaves any MQXQH, MQDLH and MQMDE in front, and changes what follows them.
Result<Rewritten> change_inner(Payload message, auto change) {
  Rewritten result;
  std::vector<Link> outer = read_chain(message).links;
  outer.erase(std::ranges::find_if(outer,
                                   [](const Link& link) {
                                     return link.label.format != Xqh::format && link.label.format != Dlh::format &&
                                            link.label.format != Mde::format;
                                   }),
              outer.end());
  const Payload inner = outer.empty() ? message : Payload{outer.back().next, message.data.substr(outer.back().end)};
  PSGATE_TRY(const Spliced changed, change(inner, result.losses));
  result.label = outer.empty() ? changed.label : message.label;
  if (!outer.empty()) {
    label_fields(outer.back().header) = changed.label;
    PSGATE_TRY(const Bytes last, write_header(outer.back().header, outer.back().label.coding));
    result.data = Bytes(message.data.substr(0, outer.back().offset)) + last;
  }
  result.data += changed.joined();
  return result;
}

std::optional<Error> foreign_format_in(Payload message) {
  for (const Link& link : read_chain(message).links) {
    if (auto foreign = find_foreign_format(message.data, link)) return std::move(foreign->error);
  }
  return std::nullopt;
}

}  // namespace

Result<Rewritten> with_listed_properties(const DumpedMessage& message, const Label& label) {
  PSGATE_TRY(const auto listed, folders_of_listed_properties(message));
  return change_inner({label, message.data}, [&](Payload inner, Losses& /*losses*/) -> Result<Spliced> {
    // A header cannot be in UTF-16, and a command must stay in the first one.
    const Coding own = inner.label.coding;
    const Coding coding{own.encoding, ccsid::is_wide(own.ccsid) ? ccsids::utf8 : own.ccsid};
    Payload rest = inner;
    PSGATE_TRY(auto folders, take_folders(inner.data, rest));
    folders.insert(folders.end(), listed.begin(), listed.end());
    return prepend_folders(folders, coding, Spliced::of(rest));
  });
}

Result<Rewritten> rewrite(Payload message, const Rewriting& wanted) {
  Rewritten result{message.label, Bytes(message.data)};
  if (wanted.dialect || wanted.psprop) {
    const auto change_form = [&](Payload inner, Losses& losses) {
      return wanted.psprop ? to_psprop(inner, wanted, losses) : to_dialect(inner, *wanted.dialect, losses);
    };
    PSGATE_TRY(result, change_inner(message, change_form));
  }
  if (!wanted.encoding && !wanted.ccsid) return result;
  const Coding target{wanted.encoding.value_or(result.label.coding.encoding),
                      wanted.ccsid.value_or(result.label.coding.ccsid)};
  if (const Payload body = read_chain({result.label, result.data}).body; body.label.format == formats::string) {
    const auto odd = contradiction(body.data, body.label.coding);
    if (odd) result.losses.push_back(fmt::format("the body {}; it was converted as labelled", *odd));
  }
  Converted converted = convert_message({result.label, result.data}, target);
  if (converted.warning) {
    const Error cause = foreign_format_in({result.label, result.data}).value_or(*converted.warning);
    result.losses.push_back("part of it is left as it was: " + describe(cause));
  }
  result.label = std::move(converted.label);
  result.data = std::move(converted.data);
  return result;
}

}  // namespace psgate::codec::inspect
