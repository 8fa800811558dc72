// The command line. This is the only file that sees CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include "cli/files.hpp"

namespace psgate::cli {
namespace {

template <class Enum>
void add_choice(CLI::App& command, const std::string& name, Enum& target, const std::map<std::string, Enum>& choices,
                const std::string& description) {
  command
      .add_option_function<std::string>(
          name, [&target, choices](const std::string& word) { target = choices.at(word); }, description)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

using Dialects = std::map<std::string, std::optional<codec::Dialect>>;
const Dialects dialects{{"rfh1", codec::Dialect::rfh1}, {"rfh2", codec::Dialect::rfh2}, {"pcf", codec::Dialect::pcf}};

const CLI::Validator is_endpoint(
    [](const std::string& text) {
      const auto endpoint = gateway::Endpoint::parse(text);
      return endpoint ? std::string() : endpoint.error().detail;
    },
    "");

const CLI::Validator is_endpoint_list(
    [](const std::string& text) {
      const auto endpoints = gateway::Endpoint::parse_list(text);
      return endpoints ? std::string() : endpoints.error().detail;
    },
    "");

const CLI::Validator is_store_url(
    [](const std::string& text) {
      return broker::store::Location::is_url(text) ? "" : "expected postgresql://…; for SQLite, use --data";
    },
    "");

const CLI::Validator is_ccsid(
    [](const std::string& text) {
      const bool known = ccsid::is_supported(codec::parse_number<std::int32_t>(text).value_or(0));
      return known ? std::string() : codec::quoted(text) + " is not a supported CCSID";
    },
    "");

const CLI::Range at_least_one(std::size_t{1}, std::size_t{999'999'999}, "");

void add_tls_files(CLI::App& command, gateway::tls::Files& files, const std::string& certificate,
                   const std::string& authorities) {
  command.add_option("--tls-cert", files.certificate, certificate)->type_name("FILE");
  command.add_option("--tls-key", files.key, "Its key, unless that is in the same file")
      ->type_name("FILE")
      ->needs("--tls-cert");
  command.add_option("--tls-ca", files.authorities, authorities)->type_name("FILE");
}

void add_connection(CLI::App& command, ConnectOptions& options) {
  command
      .add_option("--connect", options.connect,
                  "The gateway, or several to try in turn (default: from MQSERVER, else 127.0.0.1:1414)")
      ->type_name("HOST:PORT[,…]")
      ->check(is_endpoint_list);
  command.add_option("--channel", options.channel, "The channel (default: from MQSERVER, else SYSTEM.DEF.SVRCONN)")
      ->type_name("NAME");
  command.add_option("--qmgr", options.q_mgr, "Fail unless the queue manager has this name")->type_name("NAME");
  command.add_option("--user", options.user, "Connect as this user, with the password in PSGATE_PASSWORD or asked for")
      ->type_name("NAME")
      ->envname("PSGATE_USER");
  command.add_option("--password-file", options.password_file, "Or in this file")->type_name("FILE");
  command.add_flag("--tls", options.tls, "Use TLS, and trust the system's certificate authorities");
  add_tls_files(command, options.tls_files, "Use TLS with this client certificate, in PEM",
                "Use TLS, and trust these authorities");
}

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

void add_console(CLI::App& command, ConsoleOptions& options) {
  add_connection(command, options.connection);
  command.add_option("--data", options.store.folder, "Work on the data folder of a stopped gateway, with no password")
      ->type_name("DIR")
      ->excludes("--connect");
  add_database(command, options.store.url, options.store.schema, "Or on its store in PostgreSQL")
      ->excludes("--connect", "--data");
}

void add_ignore_security(CLI::App& command, bool& target) {
  command.add_flag("--ignore-security", target,
                   "Note, and do not refuse, MQSC security settings that cannot be enforced");
}

void add_dialect(CLI::App& command, gateway::client::PubSubClient::Settings& settings) {
  Dialects choices = dialects;
  choices.emplace("mqi", std::nullopt);
  add_choice(command, "--dialect", settings.dialect, choices,
             "How commands are written; mqi makes V7's calls instead (default: rfh2)");
  command.add_option("--ccsid", settings.ccsid, "The code page that they are written in (default: 1208)")
      ->type_name("N")
      ->check(is_ccsid);
  command.add_option("--stream", settings.stream, "A stream other than the default one (rfh1 and pcf)")
      ->type_name("QUEUE");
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
  add_seconds(command, "--peer-timeout", clients.timeout, 0.01,
              "Time to finish a handshake, send a call or take a reply (default: 30)");
  add_seconds(command, "--quiesce-timeout", options.quiesce_timeout, 0,
              "Time for applications to finish when the gateway is stopped (default: 5)");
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

void add_copy_store(CLI::App& app, CopyStoreOptions& options) {
  CLI::App& command = *app.add_subcommand("copy-store", "Copy a stopped gateway's store between SQLite and PostgreSQL");
  command.add_option("FROM", options.from, "A data folder, or postgresql://…")->required();
  command.add_option("TO", options.to, "Likewise, with no store in it yet")->required();
  add_schema(command, options.schema);
  command.callback([&] { copy_store(options); });
}

void add_nats(CLI::App& command, gateway::nats::Options& options) {
  CLI::Option* urls = command.add_option("--nats", options.urls, "Join clusters and hierarchies on these NATS servers");
  urls->type_name("URL[,URL]")->envname("PSGATE_NATS");
  const auto add_file = [&](const std::string& name, auto& target, const std::string& description) {
    return command.add_option(name, target, description)->type_name("FILE")->check(CLI::ExistingFile)->needs(urls);
  };
  add_file("--nats-creds", options.credentials_file, "NATS credentials, with a JWT and a seed");
  add_file("--nats-ca", options.tls.authorities, "Use TLS to NATS, trusting these authorities");
  CLI::Option* key = add_file("--nats-key", options.tls.key, "The key of that certificate");
  key->needs(add_file("--nats-cert", options.tls.certificate, "Show NATS this certificate")->needs(key));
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
      ->type_name("NAME");
  command.add_option("--listen", options.listen, "Where clients connect; port 0 takes a free one")
      ->type_name("HOST:PORT")
      ->check(is_endpoint)
      ->capture_default_str();
  command.add_option("--data", options.server.data, "The data folder (default: $XDG_STATE_HOME/psgate/NAME)")
      ->type_name("DIR");
  add_database(command, options.server.store_url, options.server.store_schema, "Keep the store at postgresql://…");
  command.add_flag("--standby", options.standby, "If another gateway has the store, wait, and take over when it ends");
  command.add_option("--mqsc", options.mqsc, "Run these definitions before listening (repeats)")->type_name("FILE");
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
  command.callback([&] { serve(options); });
}

void add_mqsc(CLI::App& app, MqscOptions& options) {
  CLI::App& command = *app.add_subcommand("mqsc", "Run MQSC commands, as runmqsc does");
  CLI::Option* files = command.add_option("FILE", options.files, "Scripts (default: standard input, or a prompt)");
  command.add_flag("--check", options.check,
                   "Only try them: on a new queue manager, or on a copy of what --connect or --data names");
  command.add_flag("--dump", options.dump, "Write the configuration as MQSC")->excludes("--check")->excludes(files);
  add_ignore_security(command, options.ignore_security);
  add_console(command, options.console);
  command.callback([&] { mqsc(options); });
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
  add_console(command, options.console);
  command.callback([&] { explain(options); });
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

void add_pub(CLI::App& app, PubOptions& options) {
  CLI::App& command = *app.add_subcommand("pub", "Publish TEXT, or each line of standard input");
  command.add_option("TOPIC", options.topic, "The topic")->required();
  command.add_option("TEXT", options.text, "The message");
  add_dialect(command, options.settings);
  command.add_flag("--retain", options.publishing.retain, "Keep it for later subscribers");
  command.add_flag("--persistent", options.publishing.persistent, "Make it survive a restart");
  command.add_option("--count", options.count, "Publish each message so many times")
      ->type_name("N")
      ->check(at_least_one);
  add_connection(command, options.connection);
  command.callback([&] { pub(options); });
}

void add_sub(CLI::App& app, SubOptions& options) {
  CLI::App& command = *app.add_subcommand("sub", "Subscribe, and print each publication");
  command
      .add_option("TOPIC", options.topic, "The topic; wildcards are # and + in rfh2 and mqi, * and ? in rfh1 and pcf")
      ->required();
  add_dialect(command, options.settings);
  command.add_option("--count", options.count, "Stop after so many publications")->type_name("N")->check(at_least_one);
  command.add_option("--timeout", options.timeout_seconds, "Fail if nothing comes for so long")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 2e6, ""));
  command.add_flag("--show-topic", options.show_topic, "Start each line with the topic and a tab");
  add_connection(command, options.connection);
  command.callback([&] { sub(options); });
}

void add_input(CLI::App& command, InputOptions& options) {
  command.add_option("FILE", options.files, "Messages as bytes or in any dump form (default: standard input)");
  command.add_option("--ccsid", options.hints.ccsid, "The code page of the input's first header or body")
      ->type_name("N")
      ->check(is_ccsid);
  command.add_option("--encoding", options.hints.encoding, "Its Encoding: 273 is big-endian, 546 little-endian")
      ->type_name("N");
  command
      .add_option_function<std::string>(
          "--format",
          [&options](const std::string& name) {
            options.hints.format = name == "none" ? "" : codec::trim_padding(name);
          },
          "Its Format, such as MQHRF2, MQSTR or none")
      ->type_name("NAME");
  command.add_flag("--raw", options.raw, "Take each file as the bytes of one message, even if it looks like a dump");
}

void add_output(CLI::App& command, OutputOptions& options, const std::string& by_default) {
  command.add_option("-o,--output", options.file, "A new file to write (default: standard output)")->type_name("FILE");
  add_choice(command, "--output-format", options.format, {{"raw", FileFormat::raw}, {"dmpmqmsg", FileFormat::dmpmqmsg}},
             "One message's bytes, or any number with their MQMDs (default: " + by_default + ")");
}

void add_inspect(CLI::App& app, InspectOptions& options) {
  CLI::App& command = *app.add_subcommand("inspect", "Explain MQ messages, and what is wrong with them");
  add_input(command, options.input);
  CLI::Option* json = command.add_flag("--json", options.json, "One JSON object a line for each message");
  command.add_flag("--hex", options.hex, "Show each field beside its bytes")->excludes(json);
  command.callback([&] { inspect(options); });
}

void add_convert(CLI::App& app, ConvertOptions& options) {
  using enum codec::PsProp;
  CLI::App& command =
      *app.add_subcommand("convert", "Rewrite messages in another dialect, PSPROP form, code page or byte order");
  codec::inspect::Rewriting& wanted = options.wanted;
  add_choice(command, "--dialect", wanted.dialect, dialects, "The dialect to write commands in");
  add_choice(command, "--psprop", wanted.psprop,
             {{"none", none}, {"compat", compat}, {"rfh2", rfh2}, {"msgprop", msgprop}},
             "Write publications as a subscriber with this PSPROP gets them");
  command.add_option("--topic", wanted.topic, "With --psprop, the topic, if there is no command to give it")
      ->needs("--psprop");
  command.add_option("--to-ccsid", wanted.ccsid, "The code page to convert to")->type_name("N")->check(is_ccsid);
  command.add_option("--to-encoding", wanted.encoding, "The Encoding to convert to")->type_name("N");
  add_input(command, options.input);
  add_output(command, options.output, "dmpmqmsg if the input lists an MQMD");
  command.callback([&] {
    if (!wanted.dialect && !wanted.psprop && !wanted.ccsid && !wanted.encoding) {
      throw CLI::ValidationError("say what to convert to, with --dialect, --psprop, --to-ccsid or --to-encoding");
    }
    convert(options);
  });
}

void add_compose(CLI::App& app, ComposeOptions& options) {
  CLI::App& command = *app.add_subcommand("compose", "Build messages from the JSON that inspect writes");
  command.add_option("FILE", options.files, "JSON (default: standard input)");
  add_output(command, options.output, "raw");
  command.callback([&] { compose(options); });
}

void add_put(CLI::App& app, PutOptions& options) {
  CLI::App& command = *app.add_subcommand("put", "Put messages from files on a queue, all or none");
  command.add_option("QUEUE", options.queue, "The queue")->required();
  add_input(command, options.input);
  add_connection(command, options.connection);
  command.callback([&] { put(options); });
}

void add_get(CLI::App& app, GetOptions& options) {
  CLI::App& command = options.browse ? *app.add_subcommand("browse", "Copy a queue's messages to a file")
                                     : *app.add_subcommand("get", "Move a queue's messages to a file");
  command.add_option("QUEUE", options.queue, "The queue")->required();
  add_output(command, options.output, "dmpmqmsg");
  command.add_option("--count", options.count, "Stop after so many")->type_name("N")->check(at_least_one);
  command.add_option("--wait", options.wait_seconds, "Wait so long for each")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 2e6, ""));
  add_connection(command, options.connection);
  command.callback([&] { get(options); });
}

class ConfigFile final : public CLI::ConfigTOML {
 public:
  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    std::istringstream text(read_text(input));
    return CLI::ConfigTOML::from_config(text);
  }
};

int run(int argc, char** argv) {
  CLI::App app("A gateway for IBM MQ queued publish/subscribe.", "psgate");
  app.set_version_flag("--version", "psgate " PSGATE_VERSION);
  app.set_config("--config", "", "Options for serve, in TOML")->type_name("FILE");
  app.config_formatter(std::make_shared<ConfigFile>())->allow_config_extras(false);
  app.require_subcommand(0, 1);
  ServeOptions serve_options;
  PubOptions pub_options;
  SubOptions sub_options;
  InspectOptions inspect_options;
  ConvertOptions convert_options;
  ComposeOptions compose_options;
  PutOptions put_options;
  MqscOptions mqsc_options;
  ExplainOptions explain_options;
  UserOptions user_options;
  AuthOptions auth_options;
  StoreOptions verify_options;
  BackupOptions backup_options;
  CopyStoreOptions copy_options;
  GetOptions get_options, browse_options{.browse = true};
  add_serve(app, serve_options);
  add_pub(app, pub_options);
  add_sub(app, sub_options);
  add_put(app, put_options);
  add_get(app, get_options);
  add_get(app, browse_options);
  add_inspect(app, inspect_options);
  add_convert(app, convert_options);
  add_compose(app, compose_options);
  add_mqsc(app, mqsc_options);
  add_explain(app, explain_options);
  add_user(app, user_options);
  add_auth(app, auth_options);
  add_verify(app, verify_options);
  add_backup(app, backup_options);
  add_copy_store(app, copy_options);
  app.add_subcommand("demo", "Start a private gateway, and show three dialects talking to each other")->callback(demo);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return exit_usage;
}

}  // namespace
}  // namespace psgate::cli

int main(int argc, char** argv) {
  try {
    std::ios::sync_with_stdio(false);
    return psgate::cli::run(argc, argv);
  } catch (const psgate::cli::Failed& failed) {
    return failed.status;
  } catch (const std::exception& error) {
    std::cerr << "psgate: " << psgate::codec::printable(error.what()) << '\n';
    return psgate::cli::exit_failed;
  }
}
