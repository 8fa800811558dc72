// The properties that a dump lists apart from the data, as the folders of an MQRFH2.
#pragma once

#include "codec/dump/dump.hpp"
#include "codec/rfh.hpp"

namespace psgate::codec::inspect {

[[nodiscard]] Result<std::vector<FolderText>> folders_of_listed_properties(const DumpedMessage& message);

}  // namespace psgate::codec::inspect
