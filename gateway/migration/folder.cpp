#include "gateway/migration/folder.hpp"

#include <cstring>

#include "broker/objects/attributes.hpp"
#include "broker/store/disk.hpp"
#include "ccsid/file_text.hpp"
#include "codec/dump/dump.hpp"
#include "gateway/migration/feed.hpp"

namespace psgate::gateway::migration {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::system_clock;
using Tenths = std::chrono::duration<std::int64_t, std::deci>;

// A comment, which other programs pass over. Each Expiry in the file counts from that time.
constexpr std::string_view stamp = "* DMPMQMSG format; Expiry counts from this time, in ms since 1970: ";
constexpr std::string_view name_comment = "Queue manager name:";

Result<std::ifstream> open_to_read(const fs::path& file) {
  errno = EISDIR;
  std::ifstream stream = is_directory(file) ? std::ifstream() : std::ifstream(file, std::ios::binary);
  if (!stream.is_open()) return refuse("cannot read {}: {}", file.string(), std::strerror(errno));
  return stream;
}

std::optional<Clock::time_point> time_taken(const fs::path& file) {
  std::string head(4 * stamp.size(), '\0');
  std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
  const std::string line = ccsid::first_line_of_file(head);
  const auto since_1970 =
      line.starts_with(stamp) ? codec::parse_number<std::uint64_t>(line.substr(stamp.size())) : std::nullopt;
  constexpr std::uint64_t latest = std::uint64_t{1} << 43;  // That the clock can hold.
  if (!since_1970 || *since_1970 > latest) return std::nullopt;
  return Clock::time_point(std::chrono::milliseconds(*since_1970));
}

Status check_whole(const codec::DumpedMessage& message) {
  if (message.fault) return refuse("{}", *message.fault);
  if (message.declared_size > message.data.size()) {
    return refuse("the dump has only {} of its {} bytes", message.data.size(), *message.declared_size);
  }
  if (!message.md || message.md_lacks_label || !message.properties.empty()) {
    return refuse("it is not in dmpmqmsg's format with a whole MQMD; `psgate put` reads the other forms");
  }
  return {};
}

Status read_dump_file(const fs::path& file, const Visit& visit) {
  if (!exists(file)) return {};
  const auto taken = time_taken(file);
  PSGATE_TRY(std::ifstream stream, open_to_read(file));
  Status outcome;
  std::size_t number = 0;
  codec::read_dump(stream, [&](codec::DumpedMessage dumped) {
    if (dumped.data.empty() && !dumped.md && !dumped.fault) return true;  // The file is empty.
    ++number;
    if (const Status whole = check_whole(dumped); !whole) {
      outcome = within(fmt::format("{}, message {}", file.string(), number), whole);
      return false;
    }
    if (std::int32_t& expiry = dumped.md->expiry; taken && expiry != codec::unlimited) {
      const std::int64_t age = std::max(std::chrono::floor<Tenths>(Clock::now() - *taken), Tenths()).count();
      if (age >= expiry) return true;
      expiry -= static_cast<std::int32_t>(age);
    }
    return visit({std::move(*dumped.md), std::move(dumped.data)});
  });
  return outcome;
}

// A queue's name may hold / and %.
std::string file_name_of(std::string_view queue) {
  std::string name;
  for (const char letter : queue) name += letter == '/' ? "%2F" : letter == '%' ? "%25" : std::string(1, letter);
  return name + ".txt";
}

std::optional<std::string> queue_of(const fs::path& file) {
  const std::string stem = file.stem().string();
  std::string name;
  for (std::size_t at = 0; at < stem.size(); at += stem[at] == '%' ? 3 : 1) {
    name += stem[at] == '%' ? codec::from_hex(stem.substr(at + 1, 2)).value_or("?") : stem.substr(at, 1);
  }
  return broker::is_valid_name(name) && file_name_of(name) == file.filename() ? std::optional(name) : std::nullopt;
}

// dmpmqcfg gives it in a comment.
std::string q_mgr_in(std::string_view script) {
  const std::size_t start = script.find(name_comment);
  if (start == std::string_view::npos) return "";
  script.remove_prefix(start + name_comment.size());
  return std::string(codec::trim_space(script.substr(0, script.find_first_of("\r\n"))));
}

Status add_statement(std::string text, Inventory& inventory) {
  PSGATE_TRY(Definition definition, Definition::parse(std::move(text)));
  if (definition.verb() == "REGISTER") {
    inventory.streams.insert(definition.value("STREAM"));
    inventory.registrations.push_back(std::move(definition));
  } else if (definition.verb() == "DEFINE" && definition.type() == "SUB") {
    if (definition.name() == "SYSTEM.DEFAULT.SUB" || is_subscription_of_link(definition)) return {};
    const bool names_own = definition.has("DESTQMGR") && definition.value("DESTQMGR") == inventory.q_mgr;
    PSGATE_TRY(
        inventory.subscriptions.emplace_back(),
        Definition::parse(names_own ? definition.without({"DESTQMGR", "REPLACE"}) : definition.without({"REPLACE"})));
  } else if (definition.verb() == "DEFINE" || definition.verb() == "ALTER" || definition.verb() == "SET") {
    if (definition.name() == broker::names::stream_list) {
      for (std::string& stream : definition.values("NAMES")) inventory.streams.insert(std::move(stream));
    }
    inventory.objects.push_back(std::move(definition));
  } else {
    return refuse("only DEFINE, ALTER and SET are copied, not {}", codec::quoted(definition.verb()));
  }
  return {};
}

Status read_statements(const fs::path& file, Inventory& inventory) {
  PSGATE_TRY(std::ifstream stream, open_to_read(file));
  const std::string script = ccsid::decode_file(std::string(std::istreambuf_iterator<char>(stream), {}));
  if (inventory.q_mgr.empty()) inventory.q_mgr = q_mgr_in(script);
  for (admin::Statement& statement : admin::split(script)) {
    if (is_end(statement)) break;
    const std::string place = fmt::format("{}, line {}", file.string(), statement.place_of(0).line);
    PSGATE_CHECK(within(place, add_statement(std::move(statement.text), inventory)));
  }
  return {};
}

}  // namespace

Result<Inventory> Folder::take_inventory(Report& report) {
  Inventory inventory;
  PSGATE_CHECK(read_statements(path_ / script, inventory));
  if (exists(path_ / registrations)) PSGATE_CHECK(read_statements(path_ / registrations, inventory));
  // A queue with no file was empty.
  for (const Definition& object : inventory.objects) {
    if (object.type() == "QLOCAL") inventory.queues[object.name()];
  }
  for (const Definition& subscription : inventory.subscriptions) {
    if (is_managed(subscription) && !subscription.value("DEST").empty()) inventory.queues[subscription.value("DEST")];
  }
  for (const fs::path& file : fs::directory_iterator(path_)) {
    const auto is_start = [name = file.filename().string()](const char* known) { return name.starts_with(known); };
    if (std::ranges::none_of(std::array{script, registrations, retained, unfinished, "queues", "."}, is_start))
      report.fault(file.string(), "not read; messages belong in queues/NAME.txt, and other files elsewhere");
  }
  if (!exists(path_ / "queues")) return inventory;

  for (const fs::path& file : fs::directory_iterator(path_ / "queues")) {
    if (file.extension() == ".part") continue;
    const auto queue = queue_of(file);
    if (!queue)
      return refuse("{} is not named QUEUE.txt, with %2F for a slash and %25 for a percent sign", file.string());
    // So a damaged file is found before anything has been changed.
    std::size_t& depth = inventory.queues[*queue].depth;
    const std::string activity = "checking " + file.string();
    PSGATE_CHECK(read_dump_file(file, [&](const Message&) {
      report.progress(activity, ++depth, 0);
      return true;
    }));
  }
  return inventory;
}

Status Folder::read_queue(const std::string& name, const Visit& visit) try {
  return read_dump_file(file_of(name), visit);
} catch (const fs::filesystem_error& error) {
  return refuse("{}", error.what());
}

Status Folder::read_retained(const Inventory& /*inventory*/, Report& /*report*/, const Visit& visit) {
  return read_dump_file(path_ / retained, visit);
}

bool Folder::knows_expiry(const std::string& queue) { return time_taken(file_of(queue)).has_value(); }

fs::path Folder::file_of(const std::string& queue) const { return path_ / "queues" / file_name_of(queue); }

SavedFile::SavedFile(fs::path path) : path_(std::move(path)), draft_(path_.string() + ".part") {
  broker::store::create_private_folder(path_.parent_path());
  stream_.open(draft_, std::ios::binary | std::ios::trunc);
  write("");
  fs::permissions(draft_, fs::perms::owner_read | fs::perms::owner_write);
}

void SavedFile::write(std::string_view text) {
  if (!(stream_ << text))
    throw std::runtime_error(fmt::format("cannot write {}: {}", draft_.string(), std::strerror(errno)));
}

void SavedFile::write(const Definition& definition) { write(definition.text() + '\n'); }

void SavedFile::write(const Message& message) {
  if (!taken_) {
    taken_ = Clock::now();
    write(fmt::format("{}{}\n", stamp,
                      std::chrono::floor<std::chrono::milliseconds>(taken_->time_since_epoch()).count()));
  }
  codec::Md md = message.md;
  if (md.expiry != codec::unlimited) {
    const std::int64_t since = std::chrono::floor<Tenths>(Clock::now() - *taken_).count();
    md.expiry = static_cast<std::int32_t>(std::min<std::int64_t>(md.expiry + since, INT32_MAX));
  }
  write(codec::write_dmpmqmsg(md, message.data));
}

void SavedFile::finish() {
  stream_.close();
  write("");
  broker::store::move_durably(draft_, path_);
}

fs::path unused(const fs::path& path) {
  fs::path candidate = path;
  for (int number = 2; exists(candidate); ++number) candidate = fmt::format("{}.{}", path.string(), number);
  return candidate;
}

Result<std::size_t> save_queue(Source& source, const std::string& queue, const fs::path& file,
                               const std::function<void(std::size_t)>& progress) {
  SavedFile saved(file);
  Feed feed(&source, queue);
  std::size_t count = 0;
  while (feed.peek() != nullptr) {
    saved.write(feed.take().message);
    ++count;
    if (progress) progress(count);
  }
  PSGATE_CHECK(feed.status());
  saved.finish();
  return count;
}

Result<std::size_t> save_retained(Source& source, const Inventory& inventory, Report& report, const fs::path& file) {
  SavedFile saved(file);
  std::size_t count = 0;
  PSGATE_CHECK(source.read_retained(inventory, report, [&](const Message& retained) {
    saved.write(retained);
    ++count;
    return true;
  }));
  saved.finish();
  return count;
}

}  // namespace psgate::gateway::migration
