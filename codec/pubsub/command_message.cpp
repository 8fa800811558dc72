#include "codec/pubsub/command_message.hpp"

#include <algorithm>

#include "codec/in_full.hpp"
#include "codec/plain_writer.hpp"
#include "codec/properties.hpp"
#include "codec/pubsub/dialects.hpp"
#include "codec/pubsub/plain_command.hpp"

namespace psgate::codec {
namespace {

// PCF has its own numbers for the faults that the shared rules report in the MQRFH's terms.
tl::unexpected<Problem> in_dialect(Problem problem, Dialect dialect) {
  if (dialect == Dialect::pcf && problem.parameter) {
    const bool is_integer = parameter(*problem.parameter).is_integer();
    Reason& reason = problem.error.reason;
    if (reason == Reason::rfh_parm_error) reason = is_integer ? Reason::cfin_parm_id_error : Reason::cfst_parm_id_error;
    if (reason == Reason::rfh_parm_missing) reason = Reason::parm_count_too_small;
    if (reason == Reason::rfh_duplicate_parm) {
      reason = is_integer ? Reason::cfin_duplicate_parm : Reason::cfst_duplicate_parm;
    }
  }
  return tl::make_unexpected(std::move(problem));
}

// Becomes a blank message whose members are set one by one. For CommandMessage{}, GCC would first clear 700 bytes.
struct BlankMessage {
  operator CommandMessage() const {
    CommandMessage blank;
    return blank;
  }
};

void drop_psc(std::vector<FolderText>& folders) {
  std::erase_if(folders, [](const FolderText& folder) { return folder_name(folder) == "psc"; });
}

Checked<void> decode_into(CommandMessage& decoded, const Payload& message) {
  const auto dialect = dialect_of(message.label.format);
  if (!dialect) {
    return fail(Reason::md_format_error, "the Format is {}, and a command needs MQHRF, MQHRF2 or MQPCF",
                quoted(message.label.format));
  }
  auto read = *dialect == Dialect::rfh1   ? rfh1_dialect::decode_command(message, decoded)
              : *dialect == Dialect::rfh2 ? rfh2_dialect::decode_command(message, decoded)
                                          : pcf_dialect::decode_command(message, decoded);
  if (!read) return in_dialect(std::move(read.error()), *dialect);
  decoded.dialect = *dialect;
  decoded.command.wildcards = wildcards_of(*dialect);
  drop_psc(decoded.folders);
  return {};
}

void add_to_folder(std::vector<FolderText>& folders, Element addition) {
  if (addition.children.empty()) return;
  const auto existing = std::ranges::find(folders, addition.name, folder_name);
  if (existing == folders.end()) return folders.push_back(write_folder(addition));
  // As text, so that what is there stays as it was written.
  const std::string closing = fmt::format("</{}>", addition.name);
  if (!existing->xml.ends_with(closing) || !parse_folder(*existing)) return folders.push_back(write_folder(addition));
  std::string elements;
  for (const Element& child : addition.children) elements += write_folder(child).xml;
  existing->xml.insert(existing->xml.size() - closing.size(), elements);
}

}  // namespace

std::string_view name_of(Dialect dialect) {
  return dialect == Dialect::rfh1 ? "RFH1" : dialect == Dialect::rfh2 ? "RFH2" : "PCF";
}

std::optional<Dialect> dialect_of(std::string_view format) {
  if (format == formats::rfh) return Dialect::rfh1;
  if (format == formats::rfh2) return Dialect::rfh2;
  if (format == formats::pcf || format == formats::admin) return Dialect::pcf;
  return std::nullopt;
}

Checked<CommandMessage> decode_command(const Payload& message) {
  Checked<CommandMessage> decoded(tl::in_place, BlankMessage());  // The one thing returned, so that it is never moved.
  if (!read_plain_command(message, *decoded)) decoded = decode_command_in_full(message);
  return decoded;
}

Checked<CommandMessage> decode_command_in_full(const Payload& message) {
  Checked<CommandMessage> decoded;
  if (auto read = decode_into(*decoded, message); !read) decoded = tl::make_unexpected(std::move(read.error()));
  return decoded;
}

Checked<CommandMessage> decode_valid_command(const Payload& message) {
  Checked<CommandMessage> decoded = decode_command(message);
  if (auto valid = decoded ? check_rules(decoded->command) : Checked<void>(); !valid) {
    decoded = in_dialect(std::move(valid.error()), decoded->dialect);
  }
  return decoded;
}

[[gnu::noinline]] void take_application_folders(ByteView message, CommandMessage& decoded) {
  if (auto folders = take_folders(message, decoded.body)) decoded.folders = std::move(*folders);
  drop_psc(decoded.folders);
}

Result<Spliced> encode_command(CommandMessage message, Coding coding) { return encode_in_place(message, coding); }

Result<Spliced> encode_in_place(CommandMessage& message, Coding coding) {
  coding = header_coding(coding);
  switch (message.dialect) {
    case Dialect::rfh1:
      return rfh1_dialect::encode_command(message, coding);
    case Dialect::rfh2:
      return rfh2_dialect::encode_command(message, coding);
    case Dialect::pcf:
      break;
  }
  return pcf_dialect::encode_command(message, coding);
}

Coding header_coding(Coding wanted) {
  if (!wanted.has_byte_order()) wanted.encoding = encodings::big_endian;
  if (const ccsid::Traits page = ccsid::traits_of(wanted.ccsid); !page.supported || page.wide)
    wanted.ccsid = ccsids::utf8;
  return wanted;
}

Result<Spliced> data_of(const CommandMessage& message) {
  if (!message.pcf) return Spliced{message.body.label, {}, message.body.data};
  PSGATE_TRY(Bytes parameters, write_pcf(*message.pcf, message.body.label.coding));
  return Spliced{message.body.label, std::move(parameters), message.body.data};
}

Result<Spliced> folders_and_data_of(const CommandMessage& message, Coding coding) {
  Result<Spliced> written = data_of(message);
  if (written && !message.folders.empty() && !prepend_plain_rfh2(message.folders, coding, *written)) {
    written = prepend_folders(message.folders, coding, std::move(*written));
  }
  return written;
}

std::vector<FolderText> folders_with_pairs(const CommandMessage& message) {
  std::vector<FolderText> folders = message.folders;
  add_pairs_to_folders(message.command, folders);
  return folders;
}

void add_pairs_to_folders(const Command& command, std::vector<FolderText>& folders) {
  if (command.user_pairs.empty() && command.data.empty()) return;
  Element usr{"usr"};
  for (const auto& [name, value] : command.user_pairs) usr.children.push_back({escape_property_name(name), value});
  Element mqpse{"mqpse"};
  for (const Value& value : command.data) {
    mqpse.children.push_back({"Sid", text_of(value)});
    if (std::holds_alternative<std::int32_t>(value)) mqpse.children.back().attributes = {{"dt", "i4"}};
  }
  add_to_folder(folders, std::move(usr));
  add_to_folder(folders, std::move(mqpse));
}

}  // namespace psgate::codec
