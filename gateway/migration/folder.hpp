// A queue manager saved as files: an MQSC script, and dumps in dmpmqmsg's format.
#pragma once

#include <fstream>

#include "gateway/migration/source.hpp"

namespace psgate::gateway::migration {

class Folder final : public Source {
 public:
  // A migration to the folder removes the last of these once all has been compared.
  static constexpr const char *script = "definitions.mqsc", *registrations = "registrations.txt",
                              *retained = "retained.txt", *unfinished = "UNFINISHED";

  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}

  Result<Inventory> take_inventory(Report& report) override;
  Status read_queue(const std::string& name, const Visit& visit) override;
  Status read_retained(const Inventory& inventory, Report& report, const Visit& visit) override;
  bool knows_expiry(const std::string& queue) override;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path file_of(const std::string& queue) const;

 private:
  std::filesystem::path path_;
};

// It appears under its name only when it is whole and synced. What the file system refuses is thrown.
class SavedFile {
 public:
  explicit SavedFile(std::filesystem::path path);

  void write(std::string_view text);
  void write(const Definition& definition);
  void write(const Message& message);
  void finish();

 private:
  std::filesystem::path path_, draft_;
  std::ofstream stream_;
  std::optional<std::chrono::system_clock::time_point> taken_;
};

// That path, or if it exists one with a number added.
[[nodiscard]] std::filesystem::path unused(const std::filesystem::path& path);
// Gives the number of messages.
[[nodiscard]] Result<std::size_t> save_queue(Source& source, const std::string& queue,
                                             const std::filesystem::path& file,
                                             const std::function<void(std::size_t)>& progress = {});
[[nodiscard]] Result<std::size_t> save_retained(Source& source, const Inventory& inventory, Report& report,
                                                const std::filesystem::path& file);

}  // namespace psgate::gateway::migration
