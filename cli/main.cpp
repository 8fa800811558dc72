// The entry point, and the options that commands of both kinds take.
#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "cli/files.hpp"

namespace psgate::cli {
namespace {

const CLI::Validator is_endpoint_list(
    [](const std::string& text) {
      const auto endpoints = gateway::Endpoint::parse_list(text);
      return endpoints ? std::string() : endpoints.error().detail;
    },
    "");

const CLI::Validator is_cipher_spec(
    [](const std::string& name) {
      const codec::Status known = gateway::tls::check_cipher_spec(name);
      return known ? std::string() : known.error().detail;
    },
    "");

int run(int argc, char** argv) {
  CLI::App app("A gateway for IBM MQ queued publish/subscribe.", "psgate");
  app.set_version_flag("--version", "psgate " PSGATE_VERSION);
  add_config_option(app);
  app.require_subcommand(0, 1);
  add_serve_command(app);
  add_message_commands(app);
  add_admin_commands(app);
  add_migrate_command(app);
  add_daily_tools(app);
  app.add_subcommand("demo", "Start a private gateway, and show three dialects talking to each other")->callback(demo);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  }
  flush_output();
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return exit_usage;
}

}  // namespace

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
  command
      .add_option("--tls-cipher", options.tls_files.cipher_spec,
                  "Use TLS with this cipher, as the channel's SSLCIPH names it")
      ->type_name("NAME")
      ->check(is_cipher_spec);
}

void add_word(CLI::App& command, const std::string& name, const std::vector<std::string>& words,
              const std::function<void(const std::string&)>& choose, const std::string& description) {
  command.add_option_function<std::string>(name, choose, description)
      ->transform(CLI::IsMember(words, CLI::ignore_case));
}

}  // namespace psgate::cli

int main(int argc, char** argv) {
  try {
    std::ios::sync_with_stdio(false);
    return psgate::cli::run(argc, argv);
  } catch (const psgate::cli::Failed& failed) {
    return failed.status;
  } catch (const std::exception& error) {
    psgate::cli::report(std::runtime_error(psgate::cli::with_advice(error)));
    return psgate::cli::exit_failed;
  }
}
