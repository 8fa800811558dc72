// The command line. This is the only file that sees CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

namespace psgate::cli {
namespace {

constexpr int exit_failed = 1, exit_usage = 2;

template <class Enum>
void add_choice(CLI::App& command, const std::string& name, Enum& target, const std::map<std::string, Enum>& choices,
                const std::string& description) {
  command
      .add_option_function<std::string>(
          name, [&target, choices](const std::string& word) { target = choices.at(word); }, description)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

const CLI::Validator is_endpoint(
    [](const std::string& text) {
      const auto endpoint = gateway::Endpoint::parse(text);
      return endpoint ? std::string() : endpoint.error().detail;
    },
    "");

const CLI::Validator is_ccsid(
    [](const std::string& text) {
      const bool known = ccsid::is_supported(codec::parse_number<std::int32_t>(text).value_or(0));
      return known ? std::string() : codec::quoted(text) + " is not a supported CCSID";
    },
    "");

const CLI::Range at_least_one(std::size_t{1}, std::size_t{999'999'999}, "");

void add_connection(CLI::App& command, ConnectOptions& options) {
  command.add_option("--connect", options.connect, "The gateway (default: from MQSERVER, else 127.0.0.1:1414)")
      ->type_name("HOST:PORT")
      ->check(is_endpoint);
  command.add_option("--channel", options.channel, "The channel (default: from MQSERVER, else SYSTEM.DEF.SVRCONN)")
      ->type_name("NAME");
  command.add_option("--qmgr", options.q_mgr, "Fail unless the queue manager has this name")->type_name("NAME");
}

void add_dialect(CLI::App& command, gateway::client::PubSubClient::Settings& settings) {
  using enum codec::Dialect;
  add_choice(command, "--dialect", settings.dialect, {{"rfh1", rfh1}, {"rfh2", rfh2}, {"pcf", pcf}},
             "How commands are written (default: rfh2)");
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

void add_serve(CLI::App& app, ServeOptions& options) {
  using enum gateway::log::Level;
  CLI::App& command = *app.add_subcommand("serve", "Run the gateway");
  command.add_option("--qmgr", options.q_mgr, "The queue manager's name (default: the data folder's, else QM1)")
      ->type_name("NAME");
  command.add_option("--listen", options.listen, "Where clients connect; port 0 takes a free one")
      ->type_name("HOST:PORT")
      ->check(is_endpoint)
      ->capture_default_str();
  command.add_option("--data", options.data, "The data folder (default: $XDG_STATE_HOME/psgate/NAME)")
      ->type_name("DIR");
  command.add_option("--mqsc", options.mqsc, "Run these definitions before listening (repeats)")->type_name("FILE");
  command.add_flag("--allow-anonymous", options.allow_anonymous, "Listen beyond loopback, trusting every caller");
  command.add_option("--max-connections", options.max_connections, "Refuse connections past so many")
      ->type_name("N")
      ->check(at_least_one)
      ->capture_default_str();
  add_choice(command, "--log-level", options.log_level,
             {{"debug", debug}, {"info", info}, {"warning", warning}, {"error", error}}, "(default: info)");
  add_conversion(command, options.conversion);
  command.callback([&] { serve(options); });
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
  command.add_option("TOPIC", options.topic, "The topic; wildcards are # and + in rfh2, * and ? in rfh1 and pcf")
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

int run(int argc, char** argv) {
  CLI::App app("A gateway for IBM MQ queued publish/subscribe.", "psgate");
  app.set_version_flag("--version", "psgate " PSGATE_VERSION);
  app.require_subcommand(0, 1);
  ServeOptions serve_options;
  PubOptions pub_options;
  SubOptions sub_options;
  add_serve(app, serve_options);
  add_pub(app, pub_options);
  add_sub(app, sub_options);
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
    return psgate::cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "psgate: " << psgate::codec::printable(error.what()) << '\n';
    return psgate::cli::exit_failed;
  }
}
