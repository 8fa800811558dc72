// Reading the three tables that every kind of store has. A row has step(), number(column) and bytes(column).
#pragma once

#include <fmt/core.h>

#include "broker/store/checksum.hpp"

namespace psgate::broker::store {

[[nodiscard]] inline Failure damaged(std::string_view store, std::string_view what) {
  return Failure(fmt::format("{}: {} is damaged: its checksum is wrong", store, what));
}

// The rows of one table, in the order of their first column if that is a number.
struct Scan {
  std::string_view columns, table, number;

  [[nodiscard]] std::string sql(std::string_view condition = "true") const {
    return fmt::format("SELECT {} FROM {} WHERE {}{}{}", columns, table, condition, number.empty() ? "" : " ORDER BY ",
                       number);
  }
};

// `query` turns a Scan into rows.
void load_rows(std::string_view store, Loader& loader, const auto& query) {
  for (auto row = query(Scan{"kind, name, record, checksum", "objects"}); row.step();) {
    const PutObject object{std::string(row.bytes(0)), std::string(row.bytes(1)), std::string(row.bytes(2))};
    Checksum::of(object) == row.number(3)
        ? loader.object(object)
        : loader.damaged_object(object, damaged(store, fmt::format("{} {}", object.kind, object.name)));
  }
  loader.objects_loaded();

  auto message = query(Scan{"number, CAST(length(data) AS bigint)", "messages", "number"});
  bool has_message = message.step();
  const auto load_messages_up_to = [&](std::uint64_t last) {
    for (; has_message && message.number(0) <= last; has_message = message.step()) {
      loader.message(message.number(0), message.number(1));
    }
  };
  for (auto row = query(Scan{"message, sequence, queue, record, checksum", "entries", "message"}); row.step();) {
    const PutEntry entry{row.number(0), row.number(1), row.number(2), std::string(row.bytes(3))};
    if (Checksum::of(entry) != row.number(4)) {
      loader.damaged_entry(entry, damaged(store, fmt::format("entry {}", entry.sequence)));
      continue;  // Its message's number may be what is wrong, and must not skip those before it.
    }
    load_messages_up_to(entry.message);
    loader.entry(entry);
  }
  load_messages_up_to(UINT64_MAX);
}

// From rows of checksum, record and data, which it steps to their end.
[[nodiscard]] StoredMessage read_message(std::string_view store, std::uint64_t number, auto& row) {
  if (!row.step()) throw Failure(fmt::format("{} has lost message {}", store, number));
  const std::uint64_t checksum = row.number(0);
  StoredMessage message{std::string(row.bytes(1)), std::string(row.bytes(2))};
  row.step();
  if (Checksum::of(number, message.record, message.data) == checksum) return message;
  throw Damaged(damaged(store, fmt::format("message {}", number)),
                std::make_shared<const std::string>(std::move(message.data)));
}

}  // namespace psgate::broker::store
