#include "codec/chain.hpp"

#include "codec/in_full.hpp"
#include "codec/reader.hpp"
#include "codec/rfh_view.hpp"
#include "codec/writer.hpp"

namespace psgate::codec {
namespace {

// OtherHeader comes last in the variant and has no format of its own.
template <std::size_t Index = 0>
std::optional<Header> blank_from(std::string_view format) {
  using Candidate = std::variant_alternative_t<Index, Header>;
  if constexpr (std::is_same_v<Candidate, OtherHeader>) {
    return format.starts_with("MQH") ? std::optional<Header>(OtherHeader{}) : std::nullopt;
  } else {
    return format == Candidate::format ? Candidate{} : blank_from<Index + 1>(format);
  }
}

template <std::size_t Index = 0>
bool names_header(std::string_view format) {
  using Candidate = std::variant_alternative_t<Index, Header>;
  if constexpr (std::is_same_v<Candidate, OtherHeader>) {
    return format.starts_with("MQH");
  } else {
    return format == Candidate::format || names_header<Index + 1>(format);
  }
}

bool ignores_own_coding_fields(const Header& header) {
  return std::holds_alternative<Cih>(header) || std::holds_alternative<Iih>(header);
}

Label resolve_next(Header& header, Coding own) {
  Label next = label_fields(header);
  next.coding = ignores_own_coding_fields(header) ? own : inherited(next.coding, own);
  return next;
}

// MQ refuses 0 too, but it is what MQRFH_DEFAULT holds, and harmless where it describes no text.
bool has_usable_ccsid(const Label& written, bool data_follows) {
  const std::int32_t ccsid = written.coding.ccsid;
  return ccsid > 0 || ccsid == ccsids::inherit ||
         (ccsid == ccsids::undefined && (!data_follows || written.format == formats::none));
}

// Whether the only headers are MQRFH and MQRFH2, and those are sound.
bool has_plain_headers(const Label& label, ByteView bytes, std::size_t most) {
  RfhView header;
  if (!view_either_rfh(bytes, label, header)) return !is_header(label.format);
  if (most == 0 || !has_usable_ccsid(header.next, !header.following.empty()) ||
      !visit_folder_bytes(header.name_value_data, label.coding, [](ByteView) { return true; })) {
    return false;
  }
  header.next.coding = inherited(header.next.coding, label.coding);
  return has_plain_headers(header.next, header.following, most - 1);
}

Status check_rfh(Link& link, bool data_follows) {
  if (const auto* rfh2 = std::get_if<Rfh2>(&link.header)) {
    PSGATE_CHECK(split_folders(*rfh2, link.label.coding, link.offset));
  } else if (!std::holds_alternative<Rfh>(link.header)) {
    return {};
  }
  const Label& written = label_fields(link.header);
  if (has_usable_ccsid(written, data_follows)) return {};
  const std::int32_t ccsid = written.coding.ccsid;
  return tl::make_unexpected(
      Error{Reason::rfh_error, fmt::format("{} is no code page; give the data's CCSID, or -2 to inherit", ccsid),
            link.label.format == formats::rfh ? "MQRFH.CodedCharSetId" : "MQRFH2.CodedCharSetId", link.offset + 16});
}

}  // namespace

Label& label_fields(Header& header) {
  return std::visit(
      []<class Structure>(Structure& structure) -> Label& {
        if constexpr (std::is_same_v<Structure, Xqh>) {
          return structure.md.next;
        } else {
          return structure.next;
        }
      },
      header);
}

std::optional<Header> blank_header(std::string_view format) { return blank_from(format); }

[[gnu::flatten]] bool is_header(std::string_view format) { return names_header(format); }

Result<Link> read_header(ByteView message, std::size_t offset, const Label& label) {
  auto header = blank_header(label.format);
  if (!header) return fail(Reason::header_error, "format {} is not a header", quoted(label.format));

  Reader reader(message, label.coding, offset);
  std::visit([&](auto& structure) { reader.structure(structure); }, *header);
  PSGATE_CHECK(reader.status());
  Label next = resolve_next(*header, label.coding);
  return Link{label, offset, reader.offset(), std::move(*header), std::move(next)};
}

Chain read_chain(Payload message) {
  Chain chain{.body = message};
  while (is_header(chain.body.label.format)) {
    const std::size_t offset = message.data.size() - chain.body.data.size();
    if (chain.links.size() == max_headers) {
      chain.error = {Reason::header_error, fmt::format("more than {} headers are chained", max_headers), {}, offset};
      break;
    }
    auto link = read_header(message.data, offset, chain.body.label);
    if (!link) {
      chain.error = std::move(link.error());
      break;
    }
    chain.body = {link->next, message.data.substr(link->end)};
    chain.links.push_back(std::move(*link));
  }
  return chain;
}

Result<Bytes> write_header(const Header& header, Coding coding) {
  return std::visit([&](const auto& structure) { return write(structure, coding); }, header);
}

Status check_headers(Payload message) {
  if (has_plain_headers(message.label, message.data, max_headers)) return {};
  return check_headers_in_full(message);
}

Status check_headers_in_full(const Payload& message) {
  Chain chain = read_chain(message);
  for (Link& link : chain.links) PSGATE_CHECK(check_rfh(link, link.end < message.data.size()));
  if (chain.error) return tl::make_unexpected(std::move(*chain.error));
  return {};
}

}  // namespace psgate::codec
