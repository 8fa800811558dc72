// explain, transactions, user and auth: short ways to say some MQSC.
#include <unistd.h>

#include <iostream>

#include "cli/console.hpp"
#include "cli/files.hpp"
#include "gateway/admin/mqsc_syntax.hpp"
#include "gateway/admin/setmqaut.hpp"
#include "gateway/security/passwords.hpp"

namespace psgate::cli {
namespace {

using gateway::admin::quote;

std::string term(std::string_view keyword, const std::vector<std::string>& values) {
  std::string list;
  for (const std::string& value : values) list += " " + quote(value);
  return fmt::format(" {}({})", keyword, list);
}

std::string term_if_given(std::string_view keyword, const std::optional<std::string>& value) {
  return value ? term(keyword, {*value}) : "";
}

std::string new_password_for(const std::string& user) {
  std::string password;
  if (::isatty(STDIN_FILENO) == 0) {
    password = read_password(std::cin);
  } else if (password = ask_password(fmt::format("New password for {}: ", user)); ask_password("Again: ") != password) {
    throw std::runtime_error("the passwords differ");
  }
  if (password.empty()) throw std::runtime_error("no password was given; for a user with none, pass --no-password");
  return password;
}

}  // namespace

void explain(const ExplainOptions& options) {
  std::optional<std::string> body;
  if (options.body_file) {
    for_each_file({*options.body_file},
                  [&](const std::string& /*name*/, std::istream& file) { body = codec::to_hex(read_text(file)); });
  }
  const std::string command =
      "EXPLAIN" + term("TOPICSTR", {options.topic}) + term_if_given("DIALECT", options.dialect) +
      term_if_given("STREAM", options.stream) + term_if_given("PUBUSER", options.publisher) +
      term_if_given("PUBLEVEL", options.pub_level) + term("PROPS", options.properties) + term_if_given("BODYHEX", body);
  Console::open(options.console, "psgate explain")->run(command);
}

void transactions(const TransactionsOptions& options) {
  // Throws if there is none. A console would make an empty one, in which nothing is in doubt.
  if (options.console.names_store()) std::ignore = broker::store::open_snapshot(options.console.store);
  const auto console = Console::open(options.console, "psgate transactions");
  const auto resolve = [&](const std::string& name, std::string_view action) {
    console->run(fmt::format("RESOLVE{} ACTION({})", term("TRANS", {name}), action));
  };
  if (options.commit) return resolve(*options.commit, "COMMIT");
  if (options.back_out) return resolve(*options.back_out, "BACKOUT");
  if (options.forget) return resolve(*options.forget, "FORGET");
  console->run("DISPLAY TRANS(*) ALL");
}

void user(const UserOptions& options) {
  using enum UserOptions::Action;
  const auto console = Console::open(options.console, "psgate user");
  const std::string object = term("USER", {options.name});
  if (options.action == list) return console->run("DISPLAY USER(*) ALL");
  if (options.action == remove) return console->run("DELETE" + object);

  std::string command = (options.action == add ? "DEFINE" : "ALTER") + object +
                        term_if_given("SSLPEER", options.peer_name) + term_if_given("DESCR", options.description);
  if (!options.groups.empty()) command += term("GROUPS", options.groups);
  if (options.no_password) {
    command += term("PWHASH", {});
  } else if (options.action == add || options.new_password) {
    // Hashed here, so that the password is never in a message.
    command += term("PWHASH", {gateway::passwords::hash(new_password_for(options.name))});
  }
  console->run(command);
}

void auth(const AuthOptions& options) {
  const auto commands = gateway::admin::translate_setmqaut(options.arguments);
  if (!commands) {
    note("auth", commands.error().detail);
    throw Failed(exit_usage);
  }
  ConsoleOptions target = options.console;
  if (!commands->q_mgr.empty()) target.connection.q_mgr = commands->q_mgr;
  const auto console = Console::open(target, "psgate auth");
  for (const std::string& command : commands->mqsc) console->run(command);
}

}  // namespace psgate::cli
