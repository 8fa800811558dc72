#include <unistd.h>

#include <iostream>

#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/scratch_folder.hpp"
#include "gateway/admin/finding.hpp"
#include "gateway/admin/mqsc_syntax.hpp"

namespace psgate::cli {
namespace {

using gateway::admin::Statement;

// runmqsc's.
constexpr int some_failed = 10, did_not_run = 20;

class Runner {
 public:
  Runner(Console& console, const MqscOptions& options) : console_(console), options_(options) {}

  // False after END.
  bool run(const std::vector<Statement>& statements, const std::string& file) {
    const std::string alarm(gateway::admin::will_break_id);
    for (const Statement& statement : statements) {
      if (is_end(statement)) return false;
      Console::print_lines(fmt::format("{:>6} : {}", ++read_, codec::printable(statement.text)));
      const auto failure = console_.attempt(statement.text, options_.ignore_security, [&](std::string_view lines) {
        if (lines.starts_with(alarm) || lines.find('\n' + alarm) != std::string_view::npos) ++breaking_;
        Console::print_lines(lines);
      });
      if (!failure) continue;
      ++(failure->reason == codec::Reason::parm_syntax_error ? malformed_ : failed_);
      const auto [line, column] = statement.place_of(failure->offset.value_or(0));
      Console::print_lines(failure->detail.empty() ? describe(failure->reason) : failure->detail);
      Console::print_lines(fmt::format("   at line {}, column {} of {}", line, column, file));
    }
    return true;
  }

  void run_prompt() {
    gateway::admin::Splitter splitter;
    const auto prompt = [&] { std::cout << (splitter.is_continuing() ? "    > " : "MQSC> ") << std::flush; };
    for (std::string line; prompt(), std::getline(std::cin, line);) {
      if (!run(splitter.add_line(line), "the input")) return;
    }
    run(splitter.finish(), "the input");
  }

  // Gives the exit status.
  [[nodiscard]] int sum_up() const {
    const auto say = [](std::size_t count, std::string_view none, std::string_view one, std::string_view many) {
      Console::print_lines(count == 0   ? std::string(none)
                           : count == 1 ? std::string(one)
                                        : fmt::format("{} {}", count, many));
    };
    say(read_, "No MQSC commands read.", "One MQSC command read.", "MQSC commands read.");
    say(malformed_, "No commands have a syntax error.", "One command has a syntax error.",
        "commands have a syntax error.");
    say(failed_, "All valid MQSC commands were processed.", "One valid MQSC command could not be processed.",
        "valid MQSC commands could not be processed.");
    if (breaking_ > 0) {
      Console::print_lines(fmt::format("{} left out something that WILL BREAK; see the lines that start with {}.",
                                       breaking_ == 1 ? "One command" : fmt::format("{} commands", breaking_),
                                       gateway::admin::will_break_id));
    }
    return malformed_ + failed_ + (options_.allow_breaks ? 0 : breaking_) > 0 ? some_failed : 0;
  }

 private:
  Console& console_;
  const MqscOptions& options_;
  std::size_t read_ = 0, malformed_ = 0, failed_ = 0, breaking_ = 0;
};

int run_commands(Console& console, const MqscOptions& options) {
  Console::print_lines(fmt::format("Starting MQSC for queue manager {}.{}\n\n", console.q_mgr(),
                                   options.check ? " Nothing will be changed." : ""));
  Runner runner(console, options);
  if (options.files.empty() && ::isatty(STDIN_FILENO) != 0) {
    runner.run_prompt();
  } else {
    for_each_file(options.files, [&](const std::string& file, std::istream& stream) {
      runner.run(gateway::admin::split(read_text(stream)), file);
    });
  }
  return runner.sum_up();
}

// On a scratch queue manager: a new one or, if a gateway or a folder is named, one with its configuration.
int check(const MqscOptions& options) {
  const ConsoleOptions& original = options.console;
  const ScratchFolder folder;
  ConsoleOptions scratch{.connection = {.q_mgr = original.connection.q_mgr}, .store = {folder.path}, .is_trial = true};
  std::string configuration;
  if (original.names_store() || !original.connection.connect.empty()) {
    const auto console = Console::open(original, "psgate mqsc");
    scratch.connection.q_mgr = console->q_mgr();
    scratch.tries_for_member = !console->attempt("DISPLAY GROUP", false, [](std::string_view) {});
    console->run("DUMP QMGR", [&](std::string_view lines) { configuration.append(lines) += '\n'; });
  }
  const auto console = Console::open(scratch, {});
  for (const Statement& statement : gateway::admin::split(configuration)) {
    std::ignore = console->attempt(statement.text, false, [](std::string_view) {});
  }
  return run_commands(*console, options);
}

}  // namespace

void mqsc(const MqscOptions& options) {
  int status = 0;
  try {
    if (options.dump) {
      // Exactly, since it is to be read back.
      Console::open(options.console, "psgate mqsc")->run("DUMP QMGR", [](std::string_view lines) {
        std::cout << lines << '\n';
      });
    } else {
      status = options.check ? check(options) : run_commands(*Console::open(options.console, "psgate mqsc"), options);
    }
    flush_output();
  } catch (const std::runtime_error& error) {
    report(error);
    status = did_not_run;
  }
  if (status != 0) throw Failed(status);
}

}  // namespace psgate::cli
