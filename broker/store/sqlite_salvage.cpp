// Reading what can still be read of a file that has damaged pages.
#include <optional>
#include <utility>

#include "broker/store/rows.hpp"
#include "broker/store/sqlite_format.hpp"
#include "broker/store/sqlite_store.hpp"

namespace psgate::broker::store {
namespace {

using sqlite::Database;
using sqlite::Statement;

// Rows in their order. When a page cannot be read, it goes on from the first key beyond that page.
class Detour {
 public:
  Detour(Database& database, const Scan& scan, const ReportFault& report)
      : database_(database), scan_(scan), report_(report) {
    rows_.emplace(database, scan.sql());
  }

  bool step() {
    while (rows_) {
      try {
        const bool has_row = rows_->step();
        if (has_row) from_ = std::max(from_, rows_->number(0) + 1);
        return has_row;
      } catch (const Failure& failure) {
        if (!is_reversed_) report_(fmt::format("{}; some of its {} cannot be read", failure.what(), scan_.table));
        scan_.number.empty() ? reverse() : skip();
      }
    }
    return false;
  }

  [[nodiscard]] std::uint64_t number(int column) const { return rows_->number(column); }
  [[nodiscard]] std::string_view bytes(int column) const { return rows_->bytes(column); }

 private:
  static constexpr std::uint64_t highest_key = INT64_MAX;

  [[nodiscard]] std::string sql_from(std::uint64_t key) const {
    return scan_.sql(fmt::format("{} >= {}", scan_.number, key));
  }

  [[nodiscard]] bool can_start_at(std::uint64_t key) const try {
    Statement(database_, sql_from(key)).step();
    return true;
  } catch (const Failure&) {
    return false;
  }

  void skip() {
    rows_.reset();
    if (from_ >= highest_key) return;
    std::uint64_t bad = from_, good = from_ + 1;
    for (std::uint64_t stride = 2; !can_start_at(good); stride *= 2) {
      if (good == highest_key) return;
      bad = std::exchange(good, good + std::min(stride, highest_key - good));
    }
    while (good - bad > 1) {
      const std::uint64_t middle = bad + (good - bad) / 2;
      (can_start_at(middle) ? good : bad) = middle;
    }
    rows_.emplace(database_, sql_from(from_ = good));
  }

  // Names cannot be bisected, so their table is read from its other end.
  void reverse() {
    rows_.reset();
    if (!std::exchange(is_reversed_, true)) rows_.emplace(database_, scan_.sql() + " ORDER BY kind DESC, name DESC");
  }

  Database& database_;
  Scan scan_;
  const ReportFault& report_;
  std::optional<Statement> rows_;
  std::uint64_t from_ = 0;
  bool is_reversed_ = false;
};

class DamagedFile final : public Store {
 public:
  DamagedFile(const std::filesystem::path& folder, ReportFault report)
      : database_(sqlite::open_existing(folder, SQLITE_OPEN_READONLY)), report_(std::move(report)) {
    database_.execute("BEGIN");
    if (!check_pages()) return;
    if (sqlite::contents_of(database_) == Contents::incomplete) throw incomplete_copy(database_.file().string());
  }

  void load(Loader& loader) override {
    load_rows(database_.file().native(), loader, [this](const Scan& scan) { return Detour(database_, scan, report_); });
  }

  StoredMessage read(std::uint64_t number) override {
    get_message_.bind(number);
    return read_message(database_.file().native(), number, get_message_);
  }

  void commit(const Batch& /*batch*/) override {
    throw Failure(database_.file().string() + " is open only for reading");
  }
  std::int64_t room() override { return 0; }
  bool tidy() override { return false; }

 private:
  bool check_pages() {
    bool is_sound = true;
    const auto report = [&](std::string_view fault) {
      is_sound = false;
      report_(fmt::format("{} is damaged: {}", database_.file().string(), fault));
    };
    try {
      for (Statement check(database_, "PRAGMA integrity_check"); check.step() && check.bytes(0) != "ok";) {
        for (std::string_view lines = check.bytes(0); !lines.empty();) {
          const std::string_view line = lines.substr(0, lines.find('\n'));
          lines.remove_prefix(std::min(line.size() + 1, lines.size()));
          if (!line.starts_with("***")) report(line);
        }
      }
    } catch (const Failure&) {
      if (is_sound) report("its pages cannot be checked");
    }
    return is_sound;
  }

  Database database_;
  ReportFault report_;
  Statement get_message_{database_, "SELECT checksum, record, data FROM messages WHERE number = ?"};
};

}  // namespace

std::unique_ptr<Store> open_for_salvage(const std::filesystem::path& folder, ReportFault report) {
  if (is_marked_incomplete(folder)) throw incomplete_copy(folder.string());
  return std::make_unique<DamagedFile>(folder, std::move(report));
}

}  // namespace psgate::broker::store
