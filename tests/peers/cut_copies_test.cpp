// backup and copy-store, killed at one step after another.
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>

#include "broker/store/postgres.hpp"
#include "broker/store/sqlite.hpp"
#include "tests/peers/rig.hpp"
#include "tests/support/postgres.hpp"

namespace psgate::tests {
namespace {

namespace fs = std::filesystem;
namespace store = broker::store;
using testing::HasSubstr;
using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class CutCopies : public Rig {
 protected:
  struct Outcome {
    int status;
    std::string text;
  };

  void SetUp() override {
    start();
    Client client = connect();
    for (std::uint64_t n = 0; n < 3; ++n)
      must(client->put1("Q", {.persistence = mqper_persistent}, numbered_body(n, 2'500'000)));
    must(client->disconnect());
    gateway->stop();
    source = gateway->data_folder();
  }

  // With nothing on standard input.
  Outcome run(const Words& arguments, const Words& environment = {}) {
    Process process("/usr/bin/env",
                    environment + Words{"sh", "-c", R"(exec "$0" "$@" </dev/null)", binary_under_test()} + arguments,
                    scratch.path / "output");
    // A gateway that starts where it should not would never end.
    process.await("end", Process::usual_patience,
                  [&] { return process.exit_status() || process.log().find("listening on") != std::string::npos; });
    Outcome outcome{process.exit_status().value_or(0), process.log()};
    process.signal(SIGKILL);
    // The server may still be acting on the last thing that it was sent.
    EXPECT_TRUE(!watcher || eventually([&] {
      return watcher->number("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'psgate'") == 1;
    }));
    return outcome;
  }

  std::string database() {
    if (!postgres) watcher.emplace(postgres.emplace().url(), "psgate");
    return postgres->url();
  }
  static bool is_url(const std::string& place) { return place.starts_with("postgresql:"); }
  static Words option_for(const std::string& place) { return {is_url(place) ? "--store" : "--data", place}; }

  Outcome serve(const std::string& place) {
    return run(Words{"serve", "--listen", "127.0.0.1:0"} + option_for(place) +
               (is_url(place) ? Words{"--data", scratch.path / "overflow"} : Words()));
  }
  static void expect_incomplete(const Outcome& outcome, int status = 1) {
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.text, testing::AllOf(HasSubstr("is incomplete"), HasSubstr("run that command again")));
  }
  void expect_refused_by_all(const std::string& place) {
    expect_incomplete(run(Words{"verify"} + option_for(place)));
    expect_incomplete(serve(place));
    expect_incomplete(run(Words{"mqsc"} + option_for(place)), 20);
    expect_incomplete(run(Words{"backup", scratch.path / "further"} + option_for(place)));
    expect_incomplete(run({"copy-store", place, scratch.path / "further"}));
    EXPECT_FALSE(exists(scratch.path / "further"));
  }
  static void expect_whole(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.text, HasSubstr(" 3 on Q"));
  }

  // The target must be untouched, then incomplete, then whole. `reset` makes it untouched again.
  void kill_at_each_step(const Words& copy, const std::string& place, int stride, const std::function<void()>& reset) {
    bool was_incomplete = false;
    for (int step = 1; !HasFailure(); step += stride) {
      SCOPED_TRACE(fmt::format("killed at step {}", step));
      reset();
      const Outcome cut = run(copy, {"LD_PRELOAD=" PSGATE_MISHAPS, fmt::format("PSGATE_KILL_AT={}", step)});
      const Outcome verified = run(Words{"verify"} + option_for(place));
      if (cut.status != 128 + SIGKILL || verified.status == 0) {
        expect_whole(verified);
        break;
      }
      if (is_url(place) ? watcher->number("SELECT count(current_schema())") == 0
                        : !fs::exists(place) || fs::is_empty(place)) {
        EXPECT_FALSE(was_incomplete);
        if (!is_url(place)) expect_whole(run(copy));
        continue;
      }
      expect_incomplete(verified);
      std::exchange(was_incomplete, true) ? expect_incomplete(serve(place)) : expect_refused_by_all(place);
      expect_whole(run(copy));
    }
    EXPECT_TRUE(was_incomplete);
    EXPECT_EQ(run(copy).status, 1) << "a whole copy is never overwritten";
    EXPECT_THAT(serve(place).text, HasSubstr("listening on"));
  }
  void kill_at_each_step_into_a_new_folder(const Words& copy, int stride) {
    kill_at_each_step(copy + Words{target}, target, stride, [&] { fs::remove_all(target); });
  }

  const ScratchFolder scratch;
  std::string source, target = scratch.path / "target";
  std::optional<Postgres> postgres;
  std::optional<store::postgres::Connection> watcher;
};

TEST_F(CutCopies, OfABackup) { kill_at_each_step_into_a_new_folder({"backup", "--data", source}, 1); }

TEST_F(CutCopies, OfARestoreIntoAnEmptyFolder) {
  kill_at_each_step({"backup", "--data", source, target}, target, 1, [&] {
    fs::remove_all(target);
    fs::create_directory(target);
  });
}

TEST_F(CutCopies, BetweenFolders) { kill_at_each_step_into_a_new_folder({"copy-store", source}, 1); }

TEST_F(CutCopies, IntoPostgres) {
  kill_at_each_step({"copy-store", source, database()}, database(), 3,
                    [&] { watcher->execute("DROP SCHEMA IF EXISTS psgate CASCADE"); });
}

TEST_F(CutCopies, OutOfPostgres) {
  expect_whole(run({"copy-store", source, database()}));
  kill_at_each_step_into_a_new_folder({"backup", "--store", database()}, 5);
  kill_at_each_step_into_a_new_folder({"copy-store", database()}, 11);
}

TEST_F(CutCopies, ThatAnOldBackupLeftAreToldFromAFirstStartThatWasCutShort) {
  fs::create_directory(target);
  std::ofstream(target + "/store.unfinished") << "the first pages";
  expect_refused_by_all(target);
  expect_whole(run({"backup", "--data", source, target}));

  fs::rename(target + "/store.sqlite", target + "/store.unfinished");
  for (const char* file : {"/store.sqlite-wal", "/store.sqlite-shm"}) fs::remove(target + file);
  std::ofstream(target + "/lock") << "process 1 on host\n";
  EXPECT_THAT(serve(target).text, HasSubstr("listening on"));
}

TEST_F(CutCopies, ThatAnOldCopyLeftBeforeItsFirstBatchAreRefused) {
  const std::string empty = "DELETE FROM objects; DELETE FROM messages; DELETE FROM entries; ";
  for (const std::string& place : {target, database()}) {
    expect_whole(run({"copy-store", source, place}));
    is_url(place) ? watcher->execute(empty + "COMMENT ON TABLE tenancy IS NULL")
                  : store::sqlite::Database(target + "/store.sqlite", SQLITE_OPEN_READWRITE)
                        .execute(empty + "DROP VIEW IF EXISTS stamp");
    expect_refused_by_all(place);
    expect_whole(run({"copy-store", source, place}));
  }
}

TEST_F(CutCopies, AreNotWhatAFailedFirstStartLeaves) {
  std::ofstream(scratch.path / "faulty.mqsc") << "NONSENSE\n";
  for (const std::string& place : {target, database()}) {
    const Words first{"serve", "--mqsc", scratch.path / "faulty.mqsc", "--data", target};
    EXPECT_THAT(run(is_url(place) ? first + option_for(place) : first).text, HasSubstr("not started"));
    EXPECT_THAT(serve(place).text, HasSubstr("listening on"));
  }
}

TEST_F(CutCopies, AtTheFileSizeLimitSaySo) {
  Process copy("/usr/bin/prlimit", {"--fsize=1000000", binary_under_test(), "backup", "--data", source, target},
               scratch.path / "limited");
  EXPECT_EQ(copy.await_exit(), 1);
  EXPECT_THAT(copy.log(), HasSubstr("ulimit -f"));
  expect_incomplete(serve(target));
}

}  // namespace
}  // namespace psgate::tests
