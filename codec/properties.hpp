// Message properties, as MQRFH2 folders carry them.
#pragma once

#include "codec/folder.hpp"

namespace psgate::codec {

// How properties reach a getter: the queue's PROPCTL, or the MQGMO option that overrides it.
enum class PropertyControl {
  compatibility,  // In an MQRFH2 only if the message has folders that an old application knows.
  none,
  all,
};

// Whether MQ treats the folder as properties, rather than as the application's own header data.
[[nodiscard]] bool holds_properties(const FolderText& folder);

// Drops the folders that the control hides.
void apply_control(PropertyControl control, std::vector<FolderText>& folders);

// The message without the property folders of its leading MQRFH2 headers; unchanged if it has none or is malformed.
[[nodiscard]] Spliced without_properties(Payload message);

// Any text as a name that is legal as an XML element, a JMS property and a selector identifier, and back. What is not
// legal becomes _xHH_ for each of its bytes: "a-b" is "a_x2D_b", "NOT" is "_x4E_OT".
[[nodiscard]] std::string escape_property_name(std::string_view name);
[[nodiscard]] std::string unescape_property_name(std::string_view name);

}  // namespace psgate::codec
