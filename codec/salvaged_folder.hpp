// As much as can be read of a folder, for those to whom each property stands alone. Not installed.
#pragma once

#include "codec/folder.hpp"

namespace psgate::codec {

struct SalvagedFolder {
  Element root;                // With no name if even that cannot be read.
  std::optional<Error> fault;  // The first, if anything is left out.
};

// Leaves out each element that cannot be read, and keeps its neighbours.
[[nodiscard]] SalvagedFolder salvage_folder(const FolderText& folder);

}  // namespace psgate::codec
