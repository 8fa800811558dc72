// Judging bytes by their looks.
#pragma once

#include "codec/label.hpp"

namespace psgate::codec::inspect {

// The structure that the bytes start with, by its eye-catcher or, for PCF, its length.
[[nodiscard]] std::optional<Label> recognize(ByteView data);
[[nodiscard]] bool is_part_of_eye_catcher(ByteView data);

// Where a header of this format has the Encoding, CodedCharSetId and Format of what follows it.
[[nodiscard]] std::size_t label_offset_in(std::string_view format);

[[nodiscard]] bool looks_like_text(ByteView bytes, Coding coding);
[[nodiscard]] bool looks_like_ebcdic(ByteView bytes);

}  // namespace psgate::codec::inspect
