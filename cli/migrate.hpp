#pragma once

#include "cli/commands.hpp"
#include "gateway/migration/migration.hpp"

namespace psgate::cli {

struct MigrateOptions {
  struct End {
    ConnectOptions connection;
    std::filesystem::path folder;  // If set, in place of a connection.
  };

  End from, to;
  gateway::migration::Options migration;
};
void migrate(const MigrateOptions& options);

}  // namespace psgate::cli
