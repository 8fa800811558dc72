// The arguments of the commands that run or administer a gateway.
#include <CLI/CLI.hpp>

#include "broker/objects/attributes.hpp"
#include "cli/arguments.hpp"

namespace psgate::cli {
namespace {

const CLI::Validator is_endpoint(
    [](const std::string& text) {
      const auto endpoint = gateway::Endpoint::parse(text);
      return endpoint ? std::string() : endpoint.error().detail;
    },
    "");

const CLI::Validator is_store_url(
    [](const std::string& text) {
      return broker::store::Location::is_url(text) ? "" : "expected postgresql://…; for SQLite, use --data";
    },
    "");

void add_schema(CLI::App& command, std::string& schema) {
  command.add_option("--store-schema", schema, "The store's schema in PostgreSQL")
      ->type_name("NAME")
      ->check([](const std::string& name) { return name.empty() || name.size() > 63 ? "expected 1 to 63 bytes" : ""; })
      ->capture_default_str();
}

CLI::Option* add_database(CLI::App& command, std::string& url, std::string& schema, const std::string& description) {
  CLI::Option* option = command.add_option("--store", url, description)->type_name("URL")->check(is_store_url);
  add_schema(command, schema);
  command.get_option("--store-schema")->needs(option);
  return option;
}

void add_ignore_security(CLI::App& command, bool& target) {
  command.add_flag("--ignore-security", target,
                   "Note, and do not refuse, MQSC security settings that cannot be enforced");
}

void add_conversion(CLI::App& command, ccsid::Settings& settings) {
  using enum ccsid::Newline;
  add_choice(command, "--ebcdic-newline", settings.newline, {{"nl-to-lf", nl_to_lf}, {"table", table}, {"iso", iso}},
             "What EBCDIC's NL becomes, as MQ's ConvEBCDICNewline (default: nl-to-lf)");
  command.add_flag("--refuse-substitution", settings.refuse_substitution,
                   "Leave a message unconverted rather than substitute a character");
  command
      .add_option_function<std::vector<std::string>>(
          "--ccsid-table",
          [&settings](const std::vector<std::string>& overrides) {
            for (const std::string& text : overrides) {
              const std::size_t equals = text.find('=');
              const auto ccsid = codec::parse_number<std::int32_t>(text.substr(0, equals));
              if (!ccsid || equals == std::string::npos) throw CLI::ValidationError("--ccsid-table", "expected N=NAME");
              settings.tables[*ccsid] = text.substr(equals + 1);
            }
          },
          "Convert CCSID N with this ICU converter (repeats)")
      ->type_name("N=NAME");
}

void add_size(CLI::App& command, const std::string& name, auto& target, std::uint64_t least,
              const std::string& description) {
  command.add_option(name, target, description)
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check(CLI::Range(least, std::uint64_t{1} << 62, ""));
}

void add_seconds(CLI::App& command, const std::string& name, std::chrono::milliseconds& target, double least,
                 const std::string& description) {
  const auto set = [&target](double seconds) { target = std::chrono::milliseconds(std::llround(seconds * 1000)); };
  command.add_option_function<double>(name, set, description)->type_name("SECONDS")->check(CLI::Range(least, 2e6, ""));
}

void add_limits(CLI::App& command, gateway::ServerOptions& options) {
  gateway::ClientLimits& clients = options.clients;
  add_size(command, "--max-store-size", options.max_store_size, 16 << 20,
           "Refuse puts when the store holds so much, such as 20GiB (default: the disk)");
  add_size(command, "--body-memory", options.body_memory, 1 << 10,
           "Memory for queued messages' bodies (default: 64MiB)");
  add_size(command, "--buffer-memory", clients.buffer_memory, 1 << 10,
           "Memory for large calls and replies in transit (default: 256MiB)");
  command.add_option("--max-connections", clients.connections, "Refuse connections past so many")
      ->type_name("N")
      ->check(at_least_one)
      ->capture_default_str();
  command.add_option("--max-handles", clients.handles, "Refuse to open objects past so many, over all connections")
      ->type_name("N")
      ->check(at_least_one)
      ->capture_default_str();
  command.add_option("--max-subscriptions", clients.broker.subscriptions, "Refuse new subscriptions past so many")
      ->type_name("N")
      ->check(at_least_one)
      ->capture_default_str();
  command
      .add_option("--max-retained", clients.broker.retained, "Refuse to retain publications on more topics than this")
      ->type_name("N")
      ->check(at_least_one)
      ->capture_default_str();
  command.add_option("--max-publishers", clients.broker.publishers, "Refuse to register publishers past so many")
      ->type_name("N")
      ->check(at_least_one)
      ->capture_default_str();
  command.add_option("--max-transactions", clients.broker.branches, "Refuse to start XA transactions past so many")
      ->type_name("N")
      ->check(at_least_one)
      ->capture_default_str();
  add_seconds(command, "--peer-timeout", clients.timeout, 0.01,
              "Time to finish a handshake, send a call or take a reply (default: 30)");
  add_seconds(command, "--quiesce-timeout", options.quiesce_timeout, 0,
              "Time for applications to finish when the gateway is stopped (default: 5)");
}

void add_nats(CLI::App& command, gateway::nats::Options& options) {
  add_nats_login(command, options, "Join clusters and hierarchies, and ask services, on these NATS servers")
      ->envname("PSGATE_NATS");
  command.add_option("--nats-user", options.user, "The MQ user that plain NATS publishers act as")
      ->type_name("USER")
      ->capture_default_str();
  add_size(command, "--nats-stream-size", options.stream_size, 1 << 20,
           "If this gateway creates the stream (default: 1GiB)");
  command.add_option("--nats-replicas", options.replicas, "Likewise (default: 3, or 1 on a lone server)")
      ->type_name("N")
      ->check(CLI::Range(1, 5, ""));
}

void add_serve(CLI::App& app, ServeOptions& options) {
  using enum gateway::log::Level;
  CLI::App& command = *app.add_subcommand("serve", "Run the gateway");
  command.add_option("--qmgr", options.server.q_mgr, "The queue manager's name (default: the data folder's, else QM1)")
      ->type_name("NAME")
      ->check([](const std::string& name) {
        return name.empty() || broker::is_valid_name(name) ? "" : "expected 1 to 48 letters, digits and . _ / %";
      });
  command.add_option("--listen", options.listen, "Where clients connect; port 0 takes a free one")
      ->type_name("HOST:PORT")
      ->check(is_endpoint)
      ->capture_default_str();
  command.add_option("--data", options.server.store.folder, "The data folder (default: $XDG_STATE_HOME/psgate/NAME)")
      ->type_name("DIR");
  add_database(command, options.server.store.url, options.server.store.schema, "Keep the store at postgresql://…");
  command.add_flag("--standby", options.standby, "If another gateway has the store, wait, and take over when it ends");
  command.add_option("--qsg", options.server.group, "Join this queue sharing group, in the database of --store")
      ->type_name("NAME")
      ->needs("--store")
      ->needs("--qmgr")
      ->check([](const std::string& name) {
        const bool is_valid = !name.empty() && name.size() <= 4 &&
                              name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == std::string::npos;
        return is_valid ? "" : "expected 1 to 4 capital letters and digits, as in MQ";
      });
  command.add_option("--mqsc", options.mqsc, "Run these definitions before listening (repeats)")
      ->type_name("FILE")
      ->check([](const std::string& file) { return file.empty() ? "expected the name of a file" : ""; });
  command.add_flag("--allow-anonymous", options.allow_anonymous,
                   "Listen beyond loopback with no users, trusting every caller");
  add_ignore_security(command, options.ignore_security);
  add_tls_files(command, options.tls, "Offer TLS with this certificate chain, in PEM; SIGHUP reloads it",
                "Accept client certificates from these authorities");
  command.get_option("--tls-ca")->needs("--tls-cert");
  command.add_option("--http", options.http, "Serve the console, the API and metrics here")
      ->type_name("HOST:PORT")
      ->check(is_endpoint);
  command.add_option("--http-name", options.http_names, "A host name by which browsers reach it (repeats)")
      ->type_name("NAME")
      ->needs("--http");
  command.add_flag("--https", options.https, "Serve those with the TLS certificate")->needs("--http", "--tls-cert");
  add_nats(command, options.nats);
  add_limits(command, options.server);
  add_choice(command, "--log-level", options.log_level,
             {{"debug", debug}, {"info", info}, {"warning", warning}, {"error", error}}, "(default: info)");
  add_choice(command, "--log-format", options.log_json, {{"text", false}, {"json", true}}, "(default: text)");
  add_conversion(command, options.conversion);
  command.footer("--config FILE reads these options from the [serve] section of a TOML file.");
  command.fallthrough();
  command.callback([&] {
    options.has_schema = command.count("--store-schema") > 0;
    serve(options);
  });
}

void add_mqsc(CLI::App& app, MqscOptions& options) {
  CLI::App& command = *app.add_subcommand("mqsc", "Run MQSC commands, as runmqsc does");
  CLI::Option* files = command.add_option("FILE", options.files, "Scripts (default: standard input, or a prompt)");
  command.add_flag("--check", options.check,
                   "Only try them: on a new queue manager, or on a copy of what --connect or --data names");
  command.add_flag("--dump", options.dump, "Write the configuration as MQSC")->excludes("--check")->excludes(files);
  add_ignore_security(command, options.ignore_security);
  command.add_flag("--allow-breaks", options.allow_breaks, "Exit with 0 even if something left out will break");
  add_console(command, options.console);
  command.callback([&] { mqsc(options); });
}

void add_assess(CLI::App& app, AssessOptions& options) {
  CLI::App& command = *app.add_subcommand("assess", "Say what would break if a gateway replaced a queue manager");
  command.add_option("FILE", options.files,
                     "Its saved definitions, and dumps of its messages (default: ask it, as --connect says)");
  command.add_flag("--all", options.all, "List the harmless findings too");
  command.add_flag("--json", options.json, "Write the report as JSON");
  command.add_option("--html", options.html, "Also write it as a page")->type_name("FILE");
  add_connection(command, options.connection);
  command.callback([&] { assess(options); });
}

void add_explain(CLI::App& app, ExplainOptions& options) {
  CLI::App& command = *app.add_subcommand("explain", "Say who would get a publication, who would not, and why");
  command.add_option("TOPIC", options.topic, "The topic, as the publisher gives it")->required();
  add_choice(command, "--dialect", options.dialect,
             {{"rfh1", "RFH1"}, {"rfh2", "RFH2"}, {"pcf", "PCF"}, {"mqi", "MQI"}},
             "How it is published; mqi is a put with no command (default: rfh2)");
  command.add_option("--stream", options.stream, "On a stream other than the default one")->type_name("QUEUE");
  command.add_option("--publisher", options.publisher, "Check this user's authority to publish it")->type_name("USER");
  command.add_option("--pub-level", options.pub_level, "Its PubLevel (default: 9)")->type_name("N");
  command.add_option("--property", options.properties, "A property for selectors to see (repeats)")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command.add_option("--body", options.body_file, "A body for filters on content to see; - is standard input")
      ->type_name("FILE");
  add_console(command, options.console);
  command.callback([&] { explain(options); });
}

void add_transactions(CLI::App& app, TransactionsOptions& options) {
  CLI::App& command = *app.add_subcommand("transactions", "List the XA transactions, or decide one that is in doubt");
  CLI::Option* commit = command.add_option("--commit", options.commit, "Commit it in its coordinator's place");
  CLI::Option* back_out = command.add_option("--backout", options.back_out, "Back it out in its coordinator's place");
  CLI::Option* forget = command.add_option("--forget", options.forget, "Forget that one of those was done");
  for (CLI::Option* action : {commit, back_out, forget}) action->type_name("TRANS");
  commit->excludes(back_out, forget);
  back_out->excludes(forget);
  add_console(command, options.console);
  command.callback([&] { transactions(options); });
}

void add_user(CLI::App& app, UserOptions& options) {
  using enum UserOptions::Action;
  CLI::App& group = *app.add_subcommand("user", "Add, change, remove or list users")->require_subcommand(1);
  const auto add_action = [&](UserOptions::Action action, const std::string& name, const std::string& description) {
    CLI::App& command = *group.add_subcommand(name, description);
    if (action != list) command.add_option("NAME", options.name, "The user")->required();
    if (action == add || action == change) {
      command.add_option("--group", options.groups, "A group that it is in (repeats); mqm is that of administrators")
          ->type_name("NAME")
          ->allow_extra_args(false);
      command
          .add_option("--sslpeer", options.peer_name, "The subject of its client certificate, such as CN=orders,O=Acme")
          ->type_name("NAME");
      command.add_option("--description", options.description, "A remark")->type_name("TEXT");
      command.add_flag("--no-password", options.no_password, "It is known only by a certificate, or as an MCAUSER");
    }
    if (action == change)
      command.add_flag("--new-password", options.new_password, "Read a new password, as add does")
          ->excludes("--no-password");
    add_console(command, options.console);
    command.callback([&options, action] {
      options.action = action;
      user(options);
    });
  };
  add_action(add, "add", "Add a user, whose password is asked for or read from standard input");
  add_action(change, "change", "Change a user");
  add_action(remove, "remove", "Remove a user, and end its connections");
  add_action(list, "list", "List the users");
}

void add_auth(CLI::App& app, AuthOptions& options) {
  CLI::App& command =
      *app.add_subcommand("auth", "Set authority with setmqaut's arguments, or show it")->allow_extras();
  command.footer(
      "psgate auth [-m QMGR] -t TYPE [-n PROFILE] (-p USER | -g GROUP)... [+AUTHORITY | -AUTHORITY | -remove]...\n"
      "With nothing to add or remove, it shows. For example: psgate auth -t queue -n 'APP.**' -g apps +put +get");
  add_console(command, options.console);
  command.callback([&] {
    options.arguments = command.remaining();
    auth(options);
  });
}

void add_store(CLI::App& command, StoreOptions& options) {
  CLI::Option* data = command.add_option("--data", options.location.folder, "The data folder (default: as for serve)");
  data->type_name("DIR");
  add_database(command, options.location.url, options.location.schema, "Or a store in PostgreSQL")->excludes(data);
  command.add_option("--qmgr", options.q_mgr, "Use the default data folder of this queue manager")
      ->type_name("NAME")
      ->excludes(data);
}

void add_verify(CLI::App& app, StoreOptions& options) {
  CLI::App& command = *app.add_subcommand("verify", "Check every page and record of a store, running or not");
  add_store(command, options);
  command.callback([&] { verify(options); });
}

void add_backup(CLI::App& app, BackupOptions& options) {
  CLI::App& command = *app.add_subcommand("backup", "Copy a store, running or not, and check the copy");
  command.add_option("TARGET", options.target, "A new folder, which `serve --data` can then use")->required();
  add_store(command, options.store);
  command.callback([&] { backup(options); });
}

void add_repair(CLI::App& app, BackupOptions& options) {
  CLI::App& command = *app.add_subcommand("repair", "Copy all that can be saved of a stopped gateway's damaged store");
  command.add_option("TARGET", options.target, "A new folder, which `serve --data` can then use")->required();
  add_store(command, options.store);
  command.callback([&] { repair(options); });
}

void add_rename(CLI::App& app, RenameOptions& options) {
  CLI::App& command = *app.add_subcommand("rename", "Give a stopped gateway's queue manager another name");
  command.add_option("NAME", options.name, "The new name. The old one becomes an alias of it")->required();
  add_store(command, options.store);
  command.callback([&] { rename(options); });
}

void add_copy_store(CLI::App& app, CopyStoreOptions& options) {
  CLI::App& command = *app.add_subcommand("copy-store", "Copy a stopped gateway's store between SQLite and PostgreSQL");
  command.add_option("FROM", options.from, "A data folder, or postgresql://…")->required();
  command.add_option("TO", options.to, "Likewise, with no store in it yet")->required();
  add_schema(command, options.schema);
  command.callback([&] { copy_store(options); });
}

}  // namespace

void add_console(CLI::App& command, ConsoleOptions& options) {
  add_connection(command, options.connection);
  command.add_option("--data", options.store.folder, "Work on the data folder of a stopped gateway, with no password")
      ->type_name("DIR")
      ->excludes("--connect");
  add_database(command, options.store.url, options.store.schema, "Or on its store in PostgreSQL")
      ->excludes("--connect", "--data");
}

CLI::Option* add_nats_login(CLI::App& command, gateway::nats::Options& options, const std::string& purpose) {
  CLI::Option* urls = command.add_option("--nats", options.urls, purpose);
  urls->type_name("URL[,URL]");
  const auto add_file = [&](const std::string& name, auto& target, const std::string& description) {
    return command.add_option(name, target, description)->type_name("FILE")->check(CLI::ExistingFile)->needs(urls);
  };
  add_file("--nats-creds", options.credentials_file, "NATS credentials, with a JWT and a seed");
  add_file("--nats-ca", options.tls.authorities, "Use TLS to NATS, trusting these authorities");
  CLI::Option* key = add_file("--nats-key", options.tls.key, "The key of that certificate");
  key->needs(add_file("--nats-cert", options.tls.certificate, "Show NATS this certificate")->needs(key));
  return urls;
}

void add_serve_command(CLI::App& app) {
  static ServeOptions serve_options;
  add_serve(app, serve_options);
}

void add_admin_commands(CLI::App& app) {
  static MqscOptions mqsc_options;
  static AssessOptions assess_options;
  static ExplainOptions explain_options;
  static TransactionsOptions transactions_options;
  static UserOptions user_options;
  static AuthOptions auth_options;
  static StoreOptions verify_options;
  static BackupOptions backup_options, repair_options;
  static RenameOptions rename_options;
  static CopyStoreOptions copy_options;
  add_mqsc(app, mqsc_options);
  add_assess(app, assess_options);
  add_explain(app, explain_options);
  add_transactions(app, transactions_options);
  add_user(app, user_options);
  add_auth(app, auth_options);
  add_verify(app, verify_options);
  add_backup(app, backup_options);
  add_repair(app, repair_options);
  add_rename(app, rename_options);
  add_copy_store(app, copy_options);
}

}  // namespace psgate::cli
