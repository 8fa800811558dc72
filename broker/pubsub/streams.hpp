// Streams that come into being when a registration first names them, as in V6.
#pragma once

#include "broker/unit_of_work.hpp"

namespace psgate::broker {

// Makes the stream's queue from the model, on which `who` must have the `needed` rights, or takes over a local queue of
// that name. The stream is listed in the namelist, and so is read, from the commit.
[[nodiscard]] Status open_stream(UnitOfWork& unit, const std::string& name, const Principal& who, Rights needed);
void commit(Core& core, const steps::ListStream& step);

}  // namespace psgate::broker
