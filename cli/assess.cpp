#include <iostream>

#include "ccsid/file_text.hpp"
#include "cli/files.hpp"
#include "cli/scratch_folder.hpp"
#include "gateway/assessment/assessment.hpp"
#include "gateway/server/server.hpp"
#include "gateway/survey/survey.hpp"

namespace psgate::cli {
namespace {

namespace assessment = gateway::assessment;

struct Script {
  std::string text, file;
};

// What there is to assess.
struct Evidence {
  std::string q_mgr;
  std::vector<Script> scripts;
  std::vector<std::string> dumps, gaps;
  std::optional<std::set<std::string>> local_applications;
};

// A dump may be huge, so only its start is read here. A pipe can be read but once, so it must be a script.
void sort_file(Evidence& evidence, const std::string& path) {
  for_each_file({path}, [&](const std::string& file, std::istream& stream) {
    std::string bytes(std::size_t{256} * 1024, '\0');
    bytes.resize(static_cast<std::size_t>(stream.read(bytes.data(), std::ssize(bytes)).gcount()));
    if (!assessment::is_script(ccsid::decode_file(bytes))) {
      if (path != "-" && std::filesystem::is_regular_file(path)) return evidence.dumps.push_back(path);
      throw std::runtime_error(file + " holds no MQSC; dumps of messages must be given as files");
    }
    bytes.append(std::istreambuf_iterator<char>(stream), {});
    evidence.scripts.push_back({ccsid::decode_file(bytes), file});
    if (evidence.q_mgr.empty()) evidence.q_mgr = assessment::q_mgr_named_in(evidence.scripts.back().text);
  });
}

void ask_queue_manager(Evidence& evidence, const ConnectOptions& options) {
  const auto connection = connect(options, "psgate assess");
  auto survey = require(gateway::survey::read_definitions(*connection));
  evidence.q_mgr = survey.q_mgr;
  evidence.scripts.insert(evidence.scripts.begin(), {survey.script()});
  evidence.gaps = std::move(survey.gaps);
  const auto programs = gateway::survey::read_local_applications(*connection);
  if (!programs) evidence.gaps.push_back(describe(programs.error()));
  evidence.local_applications = programs.value_or(std::set<std::string>());
  require(connection->disconnect());
}

assessment::Report try_out(const Evidence& evidence) {
  const ScratchFolder folder;
  gateway::Server scratch({.store = {folder.path}, .q_mgr = evidence.q_mgr});
  assessment::Assessment trial(scratch.administration());
  for (const auto& [text, file] : evidence.scripts) trial.add_script(text, file);
  if (evidence.local_applications) trial.add_live_state(evidence.gaps, *evidence.local_applications);
  for (const std::string& file : evidence.dumps) {
    for_each_message({.files = {file}}, [&](const Origin& origin, codec::DumpedMessage message) {
      if (!assessment::is_message(message))
        throw std::runtime_error(file + " holds neither MQSC nor a message with an MQMD or a header");
      trial.add_message(std::move(message), origin.file, origin.number);
    });
  }
  return std::move(trial).finish();
}

}  // namespace

std::string assess_script(const std::string& script) {
  if (!assessment::is_script(script)) throw std::runtime_error("that holds no MQSC, such as dmpmqcfg writes");
  return as_json(try_out({.q_mgr = assessment::q_mgr_named_in(script), .scripts = {{script, "script"}}}));
}

void assess(const AssessOptions& options) {
  Evidence evidence{.q_mgr = options.connection.q_mgr};
  for (const std::string& file : options.files) sort_file(evidence, file);
  if (options.files.empty() || !options.connection.connect.empty()) ask_queue_manager(evidence, options.connection);
  const assessment::Report report = try_out(evidence);
  std::cout << (options.json ? as_json(report) : as_text(report, options.all));
  flush_output();
  if (!options.html.empty() && !(std::ofstream(options.html) << as_html(report) << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + options.html.string());
  if (report.count(assessment::Impact::will_break) > 0) throw Failed();
}

}  // namespace psgate::cli
