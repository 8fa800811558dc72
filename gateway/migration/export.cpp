// A migration to a folder. Each file appears whole, so a run that was stopped goes on at the next file.
#include "gateway/migration/comparison.hpp"
#include "gateway/migration/passage.hpp"
#include "gateway/migration/retained.hpp"
#include "gateway/migration/selection.hpp"

namespace psgate::gateway::migration {
namespace {

class Export {
 public:
  Export(Folder& folder, Source& source, const Options& options, Report& report)
      : folder_(folder), source_(source), options_(options), report_(report) {}

  Status run() {
    const std::filesystem::path& path = folder_.path();
    const bool is_finished = exists(path / Folder::script) && !exists(path / Folder::unfinished);
    if (exists(path) && !is_empty(path) && !is_finished && !exists(path / Folder::unfinished)) {
      return refuse("{} holds other files; name a new or an empty folder", path.string());
    }
    PSGATE_TRY(const Inventory inventory, source_.take_inventory(report_));
    const Queues queues = queues_to_copy(inventory, options_, report_);
    if (is_finished && options_.replace.empty()) {
      report_.note(path.string(),
                   "it holds a finished copy, so this run only compares; --replace DIR brings it up to date");
      return compare(source_, folder_, options_, report_);
    }
    if (!options_.dry_run) SavedFile(path / Folder::unfinished).finish();
    for (const char* file : {Folder::script, Folder::registrations, Folder::retained}) {
      if (is_finished) PSGATE_CHECK(set_aside(path / file, options_.replace / file));
    }
    PSGATE_CHECK(write_definitions(inventory));
    for (const auto& [name, queue] : queues) PSGATE_CHECK(report_.bear(name, write_queue(name, queue.depth)));
    if (options_.dry_run) return {};
    PSGATE_CHECK(remove_files_but(queues));
    PSGATE_CHECK(compare(source_, folder_, options_, report_));
    if (report_.faults() == 0) remove(path / Folder::unfinished);
    return {};
  }

 private:
  void tell(std::string_view subject, std::size_t count) const {
    if (count > 0) report_.result(subject, fmt::format("{} {}", count, options_.dry_run ? "to copy" : "copied"));
  }

  [[nodiscard]] Status set_aside(const std::filesystem::path& file, const std::filesystem::path& to) const {
    if (options_.dry_run || !exists(file)) return {};
    std::ifstream original(file, std::ios::binary);
    SavedFile saved(unused(to));
    for (std::string line; std::getline(original, line);) saved.write(line + '\n');
    if (!original.eof()) return refuse("cannot read {}", file.string());
    saved.finish();
    remove(file);
    return {};
  }

  Status write_definitions(const Inventory& inventory) {
    tell("definitions and authority records", inventory.objects.size());
    tell("subscriptions", inventory.subscriptions.size());
    tell("registrations", inventory.registrations.size());
    if (options_.dry_run) {
      return index_retained(source_, inventory, report_).map([&](const RetainedIndex& all) {
        tell("retained publications", all.size());
      });
    }
    SavedFile script(folder_.path() / Folder::script), registrations(folder_.path() / Folder::registrations);
    script.write(fmt::format("* Queue manager name: {}\n", codec::printable(inventory.q_mgr)));
    for (const Definition& object : inventory.objects) script.write(object);
    for (const Definition& subscription : inventory.subscriptions) script.write(subscription);
    for (const Definition& registration : inventory.registrations) registrations.write(registration);
    script.finish();
    registrations.finish();
    return save_retained(source_, inventory, report_, folder_.path() / Folder::retained).map([&](std::size_t count) {
      tell("retained publications", count);
    });
  }

  Status write_queue(const std::string& name, std::size_t depth) {
    const std::filesystem::path file = folder_.file_of(name);
    const auto progress = [&, activity = "copying " + name](std::size_t done) {
      report_.progress(activity, done, depth);
    };
    if (exists(file)) {
      SideBySide both(source_, name, &folder_, name);
      PSGATE_TRY(const bool is_start, both.reach_end_of_copy(progress));
      if (is_start && both.original.peek() == nullptr) {
        report_.result(
            name, fmt::format("0 {}, {} there already", options_.dry_run ? "to copy" : "copied", both.agreed.count));
        return both.original.status();
      }
      if (!is_start && options_.replace.empty()) {
        return refuse(
            "not copied: the source has changed since {} was written, at message {}; --replace DIR moves that file "
            "aside",
            file.string(), both.agreed.count + 1);
      }
      if (!is_start) PSGATE_CHECK(set_aside(file, Folder(options_.replace).file_of(name)));
    }
    if (depth == 0) return {};
    std::size_t count = 0;
    if (options_.dry_run) {
      PSGATE_CHECK(source_.read_queue(name, [&](const Message&) { return progress(++count), true; }));
    } else {
      PSGATE_TRY(count, save_queue(source_, name, file, progress));
    }
    tell(name, count);
    return {};
  }

  // Those of queues that have gone would otherwise be loaded again.
  Status remove_files_but(const Queues& queues) {
    const std::filesystem::path folder = folder_.path() / "queues";
    if (!exists(folder) || report_.faults() > 0) return {};
    std::set<std::filesystem::path> strays{std::filesystem::directory_iterator(folder), {}};
    for (const auto& [name, queue] : queues) strays.erase(folder_.file_of(name));
    for (const std::filesystem::path& file : strays) {
      if (file.extension() == ".part") {
        remove(file);
      } else if (options_.replace.empty()) {
        report_.fault(file.string(), "its queue is no longer among those to copy; --replace DIR moves the file aside");
      } else {
        PSGATE_CHECK(set_aside(file, options_.replace / "queues" / file.filename()));
      }
    }
    return {};
  }

  Folder& folder_;
  Source& source_;
  const Options& options_;
  Report& report_;
};

}  // namespace

Status export_to(Folder& folder, Source& source, const Options& options, Report& report) {
  return Export(folder, source, options, report).run();
}

}  // namespace psgate::gateway::migration
