#include "gateway/migration/migration.hpp"

#include "gateway/migration/comparison.hpp"
#include "gateway/migration/passage.hpp"
#include "gateway/migration/selection.hpp"

namespace psgate::gateway::migration {
namespace {

Status copy_and_compare(Passage& passage, const Queues& queues) {
  if (!passage.options.dry_run) {
    PSGATE_CHECK(passage.journal.commit(passage.key_for("finished"), std::nullopt));
  }
  PSGATE_CHECK(copy_objects(passage));
  PSGATE_CHECK(stop_senders(passage));
  PSGATE_CHECK(copy_subscriptions(passage));
  PSGATE_CHECK(copy_messages(passage, queues));
  return passage.options.dry_run ? Status() : compare(passage.source, passage.target, passage.options, passage.report);
}

Status import_to(Live& target, Source& source, const Options& options, Report& report) {
  PSGATE_TRY(Inventory ours, within("the source", source.take_inventory(report)));
  const Queues queues = queues_to_copy(ours, options, report);
  PSGATE_TRY(Journal journal, within("the target", options.dry_run ? Journal::peek(target) : Journal::open(target)));
  Passage passage{source, target, journal, options, report, std::move(ours)};
  // By now applications may have taken messages from the target.
  if (journal.find(passage.key_for("finished")) && !passage.replaces()) {
    report.note("the target", "it has had a whole copy, so this run only compares; --replace DIR copies again");
    PSGATE_CHECK(check_objects(passage));
    return compare(source, target, options, report);
  }
  if (!options.dry_run) PSGATE_CHECK(journal.restore("SUB", report));
  PSGATE_TRY(passage.theirs, within("the target", target.take_inventory(report)));
  PSGATE_CHECK(see_from(passage.theirs.q_mgr, passage.ours));
  if (const std::string& name = passage.ours.q_mgr; !name.empty() && name != passage.theirs.q_mgr) {
    report.note(
        "the target",
        fmt::format(
            "it is called {}, so applications and reply addresses that name {} need a queue manager alias there",
            passage.theirs.q_mgr, name));
  }

  const Status copied = copy_and_compare(passage, queues);
  const Status restored = options.dry_run ? Status() : journal.restore("", report);
  PSGATE_CHECK(copied ? restored : copied);
  if (report.faults() > 0 && !options.dry_run) {
    if (!options.no_definitions) report.note("channels and their rules", "they are held back until the copy is whole");
    return {};
  }
  PSGATE_CHECK(copy_channels(passage));
  return report.faults() > 0 || options.dry_run ? Status() : journal.commit(passage.key_for("finished"), "");
}

Result<std::unique_ptr<Source>> open_end(const End& end, std::string_view role) {
  if (const auto* path = std::get_if<std::filesystem::path>(&end)) return std::make_unique<Folder>(*path);
  return within(role, Live::open(*std::get<client::Connection*>(end), role));
}

bool lies_in(const std::filesystem::path& inner, const End& end) {
  const auto* outer = std::get_if<std::filesystem::path>(&end);
  if (outer == nullptr || inner.empty()) return false;
  return *std::filesystem::relative(absolute(inner), absolute(*outer)).begin() != "..";
}

}  // namespace

Status Passage::look_at_target() {
  Report told_before;
  PSGATE_TRY(theirs, within("the target", target.take_inventory(told_before)));
  return {};
}

void Passage::tell(std::string_view subject, std::size_t copied, std::size_t present) const {
  if (copied + present == 0) return;
  report.result(subject, fmt::format("{} {}{}", copied, options.dry_run ? "to copy" : "copied",
                                     present > 0 ? fmt::format(", {} there already", present) : ""));
}

Result<std::size_t> migrate(const End& from, const End& to, const Options& options, Observer& observer) {
  if (lies_in(options.replace, from) || lies_in(options.replace, to)) {
    return refuse("the folder of --replace must be outside the one that is copied");
  }
  PSGATE_TRY(const std::unique_ptr<Source> source, open_end(from, "the source"));
  PSGATE_TRY(const std::unique_ptr<Source> target, open_end(to, "the target"));
  auto *live_source = dynamic_cast<Live*>(source.get()), *live_target = dynamic_cast<Live*>(target.get());
  if (live_source != nullptr && live_target != nullptr) {
    PSGATE_TRY(const bool is_one, live_target->is_also(*live_source));
    if (is_one) return refuse("the source and the target are the same queue manager");
    PSGATE_TRY(const bool are_fellows, live_target->shares_queues_with(*live_source));
    if (are_fellows) {
      return refuse(
          "the source and the target are members of one queue sharing group, and have the same shared "
          "queues; to define a new member like an old one, use `psgate mqsc --dump`");
    }
  }
  if (const auto* folder = std::get_if<std::filesystem::path>(&from);
      folder != nullptr && exists(*folder / Folder::unfinished)) {
    return refuse("the copy to {} did not finish; run it again, or remove {} to load what there is", folder->string(),
                  (*folder / Folder::unfinished).string());
  }
  Report report(&observer);
  if (live_source != nullptr && live_source->has_mediations()) {
    report.note("the source",
                "its mediations are NOT copied; `psgate mqsc --dump` prints them, to define at the cut-over");
  }
  PSGATE_CHECK(live_target != nullptr ? import_to(*live_target, *source, options, report)
                                      : export_to(dynamic_cast<Folder&>(*target), *source, options, report));
  return report.faults();
}

}  // namespace psgate::gateway::migration
