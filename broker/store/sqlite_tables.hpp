#pragma once

#include "broker/store/sqlite.hpp"
#include "broker/store/sqlite_store.hpp"

namespace psgate::broker::store::sqlite {

// A Store on a database that is open and up to date. Each row has a checksum, since SQLite's pages have none.
class Tables : public Store {
 public:
  Tables(Database database, std::int64_t max_size);

  void load(Loader& loader) override;
  void commit(const Batch& batch) override;
  [[nodiscard]] StoredMessage read(std::uint64_t number) override;
  [[nodiscard]] std::int64_t room() override;
  bool tidy() override;

 protected:
  [[nodiscard]] Database& database() { return database_; }

 private:
  struct Usage {
    std::int64_t used, unused;
    std::int64_t disk;  // What is free beyond the headroom.
  };

  void apply(const PutObject& put);
  void apply(const DropObject& drop) { drop_object_.run(drop.kind, drop.name); }
  void apply(const PutMessage& put);
  void apply(const DropMessage& drop) { drop_message_.run(drop.number); }
  void apply(const PutEntry& put);
  void apply(const DropEntry& drop) { drop_entry_.run(drop.message, drop.sequence); }
  static void apply(const ChangeGroup& /*change*/) { throw Failure("a queue sharing group needs PostgreSQL"); }

  [[nodiscard]] Usage usage();

  Database database_;
  std::int64_t max_size_, page_size_;
  Statement begin_{database_, "BEGIN IMMEDIATE"};
  Statement commit_{database_, "COMMIT"};
  Statement put_object_{database_, "REPLACE INTO objects VALUES (?, ?, ?, ?)"};
  Statement drop_object_{database_, "DELETE FROM objects WHERE kind = ? AND name = ?"};
  Statement put_message_{database_, "INSERT INTO messages VALUES (?, ?, ?, ?)"};
  Statement get_message_{database_, "SELECT checksum, record, data FROM messages WHERE number = ?"};
  Statement drop_message_{database_, "DELETE FROM messages WHERE number = ?"};
  Statement put_entry_{database_, "REPLACE INTO entries VALUES (?, ?, ?, ?, ?)"};
  Statement drop_entry_{database_, "DELETE FROM entries WHERE message = ? AND sequence = ?"};
  Statement page_count_{database_, "PRAGMA page_count"};
  Statement unused_page_count_{database_, "PRAGMA freelist_count"};
};

}  // namespace psgate::broker::store::sqlite
