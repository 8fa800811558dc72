#pragma once

#include "cli/scratch_folder.hpp"

namespace psgate::tests {

using cli::ScratchFolder;

}  // namespace psgate::tests
