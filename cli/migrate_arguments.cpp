// The arguments of `migrate`, which has two connections.
#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "cli/migrate.hpp"

namespace psgate::cli {
namespace {

void add_end(CLI::App& command, const std::string& flag, const std::string& role, MigrateOptions::End& end) {
  ConnectOptions& options = end.connection;
  options.option_prefix = flag + "-";
  CLI::Option* address =
      command.add_option(flag, options.connect, "The " + role + ", or several addresses to try in turn")
          ->type_name("HOST:PORT[,…]")
          ->check([](const std::string& text) {
            const auto endpoints = gateway::Endpoint::parse_list(text);
            return endpoints ? std::string() : endpoints.error().detail;
          });
  command.add_option(flag + "-folder", end.folder, "Or a folder of files")->type_name("DIR")->excludes(address);
  const auto add = [&](const std::string& name, auto& target, const std::string& type, const std::string& description) {
    return command.add_option(flag + name, target, description)->type_name(type)->needs(address);
  };
  add("-channel", options.channel, "NAME", "Its channel (default: SYSTEM.DEF.SVRCONN)");
  add("-qmgr", options.q_mgr, "NAME", "Fail unless it has this name");
  add("-user", options.user, "NAME", "Connect as this user, with the password in PSGATE_PASSWORD or asked for");
  add("-password-file", options.password_file, "FILE", "Or in this file");
  command.add_flag(flag + "-tls", options.tls, "Use TLS, and trust the system's certificate authorities")
      ->needs(address);
  add("-tls-ca", options.tls_files.authorities, "FILE", "Use TLS, and trust these authorities");
  add("-tls-cert", options.tls_files.certificate, "FILE", "Use TLS with this client certificate, in PEM");
  add("-tls-key", options.tls_files.key, "FILE", "Its key, unless that is in the same file")->needs(flag + "-tls-cert");
  add("-tls-cipher", options.tls_files.cipher_spec, "NAME",
      "Use TLS with this cipher, as the channel's SSLCIPH names it");
}

}  // namespace

void add_migrate_command(CLI::App& app) {
  static MigrateOptions options;
  CLI::App& command =
      *app.add_subcommand("migrate", "Copy a queue manager's definitions, subscriptions and messages to another");
  add_end(command, "--from", "queue manager to copy from", options.from);
  add_end(command, "--to", "queue manager to copy to", options.to);
  gateway::migration::Options& how = options.migration;
  command.add_flag("--dry-run", how.dry_run, "Read everything and say what would be done, but change nothing");
  command
      .add_option("--replace", how.replace,
                  "Save in this folder what the target has and the source has not, and remove it")
      ->type_name("DIR");
  command.add_option("--skip", how.skipped, "Leave this queue's messages behind; the name may end in * (repeats)")
      ->type_name("QUEUE");
  command
      .add_flag("--no-definitions", how.no_definitions,
                "Copy no objects or authority records, since the target has them")
      ->excludes("--to-folder");
  command.add_flag("--allow-breaks", how.allow_breaks, "Note, and do not count as faults, definitions that will break")
      ->excludes("--to-folder");
  command
      .add_flag("--ignore-security", how.ignore_security,
                "Note, and do not refuse, security settings that cannot be enforced")
      ->excludes("--to-folder");
  command
      .add_option("--header-encoding", how.header_encoding,
                  "The Encoding of the headers for registered subscribers (default: this machine's)")
      ->type_name("N")
      ->check(CLI::IsMember({codec::encodings::big_endian, codec::encodings::little_endian, 785}))
      ->excludes("--to-folder");
  command.add_option("--header-ccsid", how.header_ccsid, "Their code page (default: the source's)")
      ->type_name("N")
      ->check([](const std::string& text) {
        return ccsid::is_supported(codec::parse_number<std::int32_t>(text).value_or(0)) ? ""
                                                                                        : "it is not a supported CCSID";
      })
      ->excludes("--to-folder");
  command.callback([] {
    for (MigrateOptions::End* end : {&options.from, &options.to}) {
      if (end->folder.empty() && end->connection.connect.empty()) {
        throw CLI::ValidationError("name both ends, with --from or --from-folder, and --to or --to-folder");
      }
      // MQSERVER names one queue manager's channel, and there are two here.
      if (end->connection.channel.empty()) end->connection.channel = gateway::client::Options().channel;
    }
    if (!options.from.folder.empty() && !options.to.folder.empty())
      throw CLI::ValidationError("one end must be a queue manager");
    migrate(options);
  });
}

}  // namespace psgate::cli
