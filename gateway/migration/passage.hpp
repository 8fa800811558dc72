// One run towards a live target, and its stages in order. Each stage does only what the target still lacks.
#pragma once

#include "gateway/migration/folder.hpp"
#include "gateway/migration/journal.hpp"

namespace psgate::gateway::migration {

struct Passage {
  Source& source;
  Live& target;
  Journal& journal;
  const Options& options;
  Report& report;
  Inventory ours, theirs;

  [[nodiscard]] bool replaces() const { return !options.replace.empty(); }
  // Where what is replaced is saved.
  [[nodiscard]] Folder attic() const { return Folder(options.replace); }
  // Several queue managers may be copied into one.
  [[nodiscard]] std::string key_for(std::string_view what) const {
    return fmt::format("from {}: {}", ours.q_mgr, what);
  }
  [[nodiscard]] Status look_at_target();
  // "3 copied, 2 there already". Nothing if both are 0.
  void tell(std::string_view subject, std::size_t copied, std::size_t present) const;
};

// objects.cpp
[[nodiscard]] Status copy_objects(Passage& passage);
// The same. Stops the channels that the target has already, and that would send copied messages on.
[[nodiscard]] Status stop_senders(Passage& passage);
// subscriptions.cpp, with the retained publications and the registrations.
[[nodiscard]] Status copy_subscriptions(Passage& passage);
// messages.cpp
[[nodiscard]] Status copy_messages(Passage& passage, const Queues& queues);
// objects.cpp. They come last, so that no application gets in too early, and no rule shuts out a second run.
[[nodiscard]] Status copy_channels(Passage& passage);
// objects.cpp, for a run that only compares: each object that the target lacks is a fault.
[[nodiscard]] Status check_objects(Passage& passage);

// export.cpp: the same towards a folder.
[[nodiscard]] Status export_to(Folder& folder, Source& source, const Options& options, Report& report);

}  // namespace psgate::gateway::migration
