// What is particular to the SQLite store.
#include <fstream>

#include "broker/store/sqlite_format.hpp"
#include "broker/store/sqlite_store.hpp"
#include "broker/store/store_thread.hpp"
#include "tests/broker/rig.hpp"
#include "tests/broker/scratch_folder.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

class SqliteStore : public BrokerTest {
 protected:
  SqliteStore() { reopen(); }
  ~SqliteStore() override { close(); }

  void close() {
    crash();
    sqlite_.reset();
  }
  void reopen(const std::string& name = {}) {
    close();
    sqlite_ = store::open_sqlite_store(folder_.path);
    start(*sqlite_, name);
  }
  std::string failure_to_reopen(const std::string& name = {}) {
    try {
      reopen(name);
    } catch (const store::Failure& failure) {
      return failure.what();
    }
    return "it opened";
  }
  void tamper(const std::string& sql) {
    close();
    store::sqlite::Database(file_, SQLITE_OPEN_READWRITE).execute(sql);
  }
  void store_a_message() {
    define(QueueDefinition{.name = "Q"});
    put("Q", {.body = "a", .persistent = true});
    sync();
  }

  tests::ScratchFolder folder_;
  const std::filesystem::path file_ = folder_.path / "store.sqlite";
  std::unique_ptr<store::Store> sqlite_;
};

TEST_F(SqliteStore, KeepsItsFolderToItself) {
  EXPECT_THAT([&] { std::ignore = store::open_sqlite_store(folder_.path); },
              ThrowsMessage<store::Failure>(HasSubstr("is in use by process")));
  EXPECT_NO_THROW(std::ignore = store::open_sqlite_store(folder_.path / "new/"));
  EXPECT_EQ(status(folder_.path / "new").permissions(), std::filesystem::perms::owner_all);
}

TEST_F(SqliteStore, RefusesForeignFiles) {
  tamper("PRAGMA application_id = 0");
  EXPECT_THAT(failure_to_reopen(), HasSubstr("not one of psgate's"));
  std::ofstream(file_) << std::string(4096, 'x');
  EXPECT_THAT(failure_to_reopen(), HasSubstr("not a database"));
}

TEST_F(SqliteStore, RefusesDamagedDefinitions) {
  store_a_message();
  // Each is met before the one above it.
  const std::pair<const char*, const char*> cases[] = {
      {"DELETE FROM objects WHERE kind = 'queue manager'", "has lost its queue manager"},
      {"UPDATE objects SET record = x'FF' WHERE name = 'Q'", "queue Q is damaged"}};
  for (const auto& [sql, complaint] : cases) {
    tamper(sql);
    EXPECT_THAT(failure_to_reopen(), HasSubstr(complaint));
  }
}

TEST_F(SqliteStore, RefusesATruncatedFile) {
  store_a_message();
  close();
  resize_file(file_, file_size(file_) / 2);
  EXPECT_THAT(failure_to_reopen(), HasSubstr("malformed"));
}

TEST_F(SqliteStore, IsNeverReplacedByAnEmptyOne) {
  close();
  resize_file(file_, 0);
  EXPECT_THAT(failure_to_reopen(), HasSubstr("has been emptied"));
  remove(file_);
  EXPECT_THAT(failure_to_reopen(), HasSubstr("has held a store"));
  EXPECT_FALSE(exists(file_));
}

TEST_F(SqliteStore, SetsAsideAMessageThatIsChangedOrLost) {
  store_a_message();
  for (const char* sql : {"UPDATE messages SET data = CAST('b' AS BLOB)", "DELETE FROM messages"}) {
    tamper(sql);
    reopen();
    EXPECT_EQ(client().get("Q"), as_text(Reason::no_msg_available)) << sql;
    EXPECT_EQ(core().statistics.set_aside, 1U) << sql;
  }
}

TEST_F(SqliteStore, MigratesWhollyOrNotAtAll) {
  store_a_message();
  close();
  const auto released = store::sqlite::released_migrations();
  std::vector steps(released.begin(), released.end());
  steps.insert(steps.end(), {"DELETE FROM entries", "INSERT INTO nowhere VALUES (1)"});
  const auto migrate = [&] {
    auto database = store::sqlite::open_existing(folder_.path, SQLITE_OPEN_READWRITE);
    store::sqlite::migrate(database, steps);
  };
  EXPECT_THAT(migrate, ThrowsMessage<store::Failure>(HasSubstr("no such table")));
  reopen();
  EXPECT_EQ(contents("Q"), "a");
  close();
  steps.pop_back();
  migrate();
  EXPECT_THAT(failure_to_reopen(), HasSubstr(fmt::format("has format {}", steps.size())));
}

TEST_F(SqliteStore, ASnapshotAndItsCopyHoldOneMoment) {
  store_a_message();
  const tests::ScratchFolder copy;
  const auto snapshot = store::open_snapshot(folder_.path);
  store::copy_snapshot(folder_.path, copy.path);
  EXPECT_THAT([&] { store::copy_snapshot(folder_.path, copy.path); },
              ThrowsMessage<store::Failure>(HasSubstr("is not empty")));
  const std::uint64_t number = client().start_get("Q")->entry.message->number();
  sync();
  EXPECT_THROW(std::ignore = sqlite_->read(number), store::Failure);
  EXPECT_EQ(snapshot->read(number).data, "a");
  const auto restored = store::open_sqlite_store(copy.path);
  start(*restored);
  EXPECT_EQ(contents("Q"), "a");
  crash();
}

TEST_F(SqliteStore, ReusesFreedSpaceAndGivesItBack) {
  constexpr std::int64_t mebibyte = 1 << 20;
  close();
  sqlite_ = store::open_sqlite_store(folder_.path, {.max_size = 64 * mebibyte});
  const auto data = std::make_shared<std::string>(mebibyte, 'x');
  store::Batch puts, drops;
  for (std::uint64_t number = 1; number <= 40; ++number) {
    puts.emplace_back(store::PutMessage{number, "", data});
    drops.emplace_back(store::DropMessage{number});
  }
  for (int round = 0; round < 2; ++round) {
    sqlite_->commit(puts);
    EXPECT_EQ(sqlite_->room() / mebibyte, 23);
    EXPECT_EQ(file_size(file_) / mebibyte, 40U);
    sqlite_->commit(drops);
    EXPECT_EQ(sqlite_->room() / mebibyte, 63);
  }
  while (sqlite_->tidy()) {
  }
  EXPECT_LE(file_size(file_) / mebibyte, 16U);
}

TEST_F(SqliteStore, ItsThreadAcknowledgesNothingOnceACommitFails) {
  crash();
  const store::PutMessage message{1, "", std::make_shared<std::string>()};
  std::vector<Task> posted;
  std::string acknowledged;
  {
    store::StoreThread thread(*sqlite_, [&](Task task) { posted.push_back(std::move(task)); });
    thread.append({message}, [&] { acknowledged += "first"; });
    thread.append({store::DropObject{"queue manager", "QM1"}, message}, [&] { acknowledged += " duplicate"; });
    thread.append({}, [&] { acknowledged += " later"; });
  }
  ASSERT_EQ(posted.size(), 2U);
  posted[0]();
  EXPECT_THROW(posted[1](), store::Failure);
  EXPECT_EQ(acknowledged, "first");
  EXPECT_THAT(failure_to_reopen("QM2"), HasSubstr("belongs to queue manager QM1"));
}

TEST(StoreThread, DoesNotCallAMessageDamagedBecauseItsServerIsGone) {
  struct Gone : store::Store {
    void load(store::Loader& /*loader*/) override {}
    void commit(const store::Batch& /*batch*/) override {}
    store::StoredMessage read(std::uint64_t /*number*/) override { throw store::Unavailable("no connection"); }
    std::int64_t room() override { return 0; }
    bool tidy() override { return false; }
  } gone;
  std::vector<Task> posted;
  store::StoreThread(gone, [&](Task task) { posted.push_back(std::move(task)); }).read({1}, [](const auto&) {});
  ASSERT_EQ(posted.size(), 1U);
  EXPECT_THROW(posted[0](), store::Failure);
}

}  // namespace
}  // namespace psgate::broker
