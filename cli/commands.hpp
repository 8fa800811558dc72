// The subcommands. Each takes plain options and throws std::runtime_error, naming the cause, if it fails.
#pragma once

#include <filesystem>
#include <vector>

#include "broker/store/location.hpp"
#include "ccsid/settings.hpp"
#include "codec/inspect/inspection.hpp"
#include "codec/inspect/rewrite.hpp"
#include "gateway/client/pubsub_client.hpp"
#include "gateway/nats/options.hpp"
#include "gateway/runtime/log.hpp"
#include "gateway/server/options.hpp"

namespace psgate::cli {

template <class T>
T require(codec::Result<T> result) {
  if (!result) throw std::runtime_error(codec::describe(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// The one given, or else that of the queue manager under the user's state folder.
[[nodiscard]] std::filesystem::path data_folder(const std::filesystem::path& given, std::string q_mgr);

struct StoreOptions {
  broker::store::Location location;
  std::string q_mgr;
};
// Its text, and for a damaged store what to do.
[[nodiscard]] std::string with_advice(const std::exception& error);
void verify(const StoreOptions& options);

struct BackupOptions {
  StoreOptions store;
  std::filesystem::path target;
};
void backup(const BackupOptions& options);
void repair(const BackupOptions& options);

struct RenameOptions {
  StoreOptions store;
  std::string name;
};
void rename(const RenameOptions& options);

struct CopyStoreOptions {
  std::string from, to;  // Each a folder or a URL.
  std::string schema = "psgate";
};
void copy_store(const CopyStoreOptions& options);

struct ServeOptions {
  gateway::nats::Options nats;
  gateway::ServerOptions server;
  std::string listen = "127.0.0.1:1414";
  std::vector<std::filesystem::path> mqsc;
  bool allow_anonymous = false, ignore_security = false, standby = false, https = false, log_json = false;
  bool has_schema = false;  // Whether --store-schema was given.
  std::string http;         // Empty for none.
  std::vector<std::string> http_names;
  gateway::tls::Files tls;
  gateway::log::Level log_level = gateway::log::Level::info;
  ccsid::Settings conversion;
};
void serve(const ServeOptions& options);

struct ConnectOptions {
  std::string connect, channel, q_mgr;  // The first two default to what MQSERVER says.
  std::string user;
  std::filesystem::path password_file;
  bool tls = false;  // Implied by any of the files.
  gateway::tls::Files tls_files;
  std::string option_prefix = "--";  // Of these options, for advice that names one.
};
[[nodiscard]] std::unique_ptr<gateway::client::Connection> connect(
    const ConnectOptions& options, const std::string& appl_name,
    gateway::client::Level level = gateway::client::Level::v6);

// The first line, whatever ends it.
[[nodiscard]] std::string read_password(std::istream& stream);
// From the terminal, unseen.
[[nodiscard]] std::string ask_password(const std::string& prompt);

struct ConsoleOptions {
  ConnectOptions connection;
  broker::store::Location store;  // If it has a folder or a URL, in place of a connection.
  bool is_trial = false;          // The store is a scratch one.
  bool tries_for_member = false;  // And it stands for a member of a queue sharing group.

  [[nodiscard]] bool names_store() const { return !store.folder.empty() || !store.url.empty(); }
};

struct MqscOptions {
  ConsoleOptions console;
  std::vector<std::string> files;
  bool check = false, dump = false, ignore_security = false, allow_breaks = false;
};
void mqsc(const MqscOptions& options);

struct AssessOptions {
  ConnectOptions connection;
  std::vector<std::string> files;
  bool json = false, all = false;
  std::filesystem::path html;
};
void assess(const AssessOptions& options);
// The same of one script, as JSON.
[[nodiscard]] std::string assess_script(const std::string& script);

struct ExplainOptions {
  ConsoleOptions console;
  std::string topic;
  std::optional<std::string> dialect, stream, publisher, pub_level, body_file;
  std::vector<std::string> properties;
};
void explain(const ExplainOptions& options);

struct TransactionsOptions {
  ConsoleOptions console;
  std::optional<std::string> commit, back_out, forget;  // With none of these, they are listed.
};
void transactions(const TransactionsOptions& options);

struct UserOptions {
  enum class Action { add, change, remove, list };

  ConsoleOptions console;
  Action action = Action::list;
  std::string name;
  std::vector<std::string> groups;
  std::optional<std::string> peer_name, description;
  bool no_password = false, new_password = false;
};
void user(const UserOptions& options);

struct AuthOptions {
  ConsoleOptions console;
  std::vector<std::string> arguments;  // setmqaut's.
};
void auth(const AuthOptions& options);

struct PubOptions {
  ConnectOptions connection;
  gateway::client::PubSubClient::Settings settings;
  gateway::client::PubSubClient::PublishOptions publishing;
  std::string topic;
  std::optional<std::string> text;
  std::size_t count = 1;
};
void pub(const PubOptions& options);

struct SubOptions {
  ConnectOptions connection;
  gateway::client::PubSubClient::Settings settings;
  std::string topic;
  std::optional<std::size_t> count;
  std::optional<double> timeout_seconds;
  bool show_topic = false;
};
void sub(const SubOptions& options);

void demo();

inline constexpr int exit_failed = 1, exit_usage = 2;

// The work is done and its faults are reported; only the exit status is left to give.
struct Failed : std::exception {
  explicit Failed(int status = exit_failed) : status(status) {}

  int status;
};

struct InputOptions {
  std::vector<std::string> files;  // None, or "-", for standard input.
  codec::inspect::Hints hints;
  bool raw = false;
};

enum class FileFormat { raw, dmpmqmsg };
struct OutputOptions {
  std::filesystem::path file;  // Empty for standard output.
  std::optional<FileFormat> format;
};

struct InspectOptions {
  InputOptions input;
  bool json = false, hex = false;
};
void inspect(const InspectOptions& options);

struct ConvertOptions {
  InputOptions input;
  codec::inspect::Rewriting wanted;
  OutputOptions output;
};
void convert(const ConvertOptions& options);

struct ComposeOptions {
  std::vector<std::string> files;
  OutputOptions output;
};
void compose(const ComposeOptions& options);

struct PutOptions {
  ConnectOptions connection;
  std::string queue;
  InputOptions input;
  std::size_t skip = 0;
};
void put(const PutOptions& options);

struct GetOptions {
  ConnectOptions connection;
  std::string queue;
  OutputOptions output;
  std::optional<std::size_t> count;
  double wait_seconds = 0;
  bool browse = false;
};
void get(const GetOptions& options);

}  // namespace psgate::cli
