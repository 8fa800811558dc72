// Walking a message from header to header.
#pragma once

#include <variant>
#include <vector>

#include "codec/headers.hpp"

namespace psgate::codec {

inline constexpr std::size_t max_headers = 64;

using Header = std::variant<Rfh, Rfh2, Dlh, Xqh, Mde, Eph, Cih, Iih, Wih, Rmh, OtherHeader>;

// The fields in which the header describes what follows, as they are written.
[[nodiscard]] Label& label_fields(Header& header);

// One header in its place in a message.
struct Link {
  Label label;  // Of the header itself.
  std::size_t offset = 0, end = 0;
  Header header;
  Label next;  // With "inherit" and the exceptions of MQCIH and MQIIH resolved.
};

struct Chain {
  std::vector<Link> links;
  Payload body;                // Where there is an error, from the header at fault on.
  std::optional<Error> error;  // The links before it are sound.
};

[[nodiscard]] std::optional<Header> blank_header(std::string_view format);
[[nodiscard]] bool is_header(std::string_view format);
[[nodiscard]] Result<Link> read_header(ByteView message, std::size_t offset, const Label& label);
[[nodiscard]] Chain read_chain(Payload message);
[[nodiscard]] Result<Bytes> write_header(const Header& header, Coding coding);

// What MQPUT asks of a message: that its headers hold together, whatever they say.
[[nodiscard]] Status check_headers(Payload message);

}  // namespace psgate::codec
