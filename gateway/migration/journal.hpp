// What a migration must remember if it is killed, as persistent messages on a queue at the target.
#pragma once

#include "gateway/migration/live.hpp"

namespace psgate::gateway::migration {

class Journal {
 public:
  static constexpr const char* queue_name = "PSGATE.MIGRATE.PROGRESS";

  // Keeps any other migration away from the target.
  [[nodiscard]] static Result<Journal> open(Live& target);
  // For a dry run. It can only be read.
  [[nodiscard]] static Result<Journal> peek(Live& target);

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  // Each commits the connection's unit of work, with the record in it.
  [[nodiscard]] Status commit(const std::string& key, const std::optional<std::string>& value);

  // Changes an attribute for as long as the migration needs, having first recorded how to put it back.
  [[nodiscard]] Status lift(const std::string& object, std::string_view meanwhile, std::string_view afterwards);
  [[nodiscard]] Status promise(const std::string& object, std::string_view afterwards);
  // Puts back what this run or an earlier one lifted, on the objects that start so.
  [[nodiscard]] Status restore(std::string_view objects, Report& report);

 private:
  explicit Journal(Live& target) : target_(&target) {}

  [[nodiscard]] Status load();

  Live* target_;
  client::Queue queue_;
  std::map<std::string, std::string> records_;
};

}  // namespace psgate::gateway::migration
