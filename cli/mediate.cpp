// Shows what a mediation would make of messages. The steps run here, and no queue is touched.
#include "cli/mediate.hpp"

#include <unistd.h>

#include <iostream>

#include "cli/console.hpp"
#include "cli/files.hpp"
#include "codec/inspect/text_view.hpp"
#include "gateway/admin/mediations.hpp"
#include "gateway/mediation/failures.hpp"
#include "gateway/mediation/passage.hpp"
#include "gateway/nats/bus.hpp"
#include "gateway/nats/services.hpp"
#include "gateway/runtime/event_loop.hpp"

namespace psgate::cli {
namespace {

namespace mediation = gateway::mediation;

mediation::Plan plan_named_by(const MediateOptions& options) {
  std::string script;
  if (!options.script.empty()) {
    std::ifstream stream = open_file(options.script);
    script = read_text(stream);
  } else {
    // Throws if there is none, where a console would make an empty one.
    if (options.console.names_store()) std::ignore = broker::store::open_snapshot(options.console.store);
    Console::open(options.console, "psgate mediate")->run("DUMP QMGR", [&](std::string_view lines) {
      script.append(lines) += '\n';
    });
  }
  auto plan = gateway::admin::mediation_in(script, options.name).and_then(mediation::Plan::of);
  if (plan) return std::move(*plan);
  throw std::runtime_error((options.script.empty() ? "" : options.script.string() + ": ") + plan.error().detail);
}

class ServiceCaller {
 public:
  explicit ServiceCaller(const gateway::nats::Options& options)
      : bus_(loop_.scheduler(), options, "psgate mediate", [this](broker::Task task) { loop_.post(std::move(task)); }) {
    broker::Timer patience(loop_.scheduler());
    patience.start(std::chrono::seconds(10), [] {});
    loop_.run_until([&] { return bus_.connected() || !patience.running(); });
    if (!bus_.connected()) throw std::runtime_error("cannot connect to NATS");
  }

  Result<mediation::Letter> ask(mediation::Question question) {
    std::optional<Result<mediation::Letter>> reply;
    services_on(bus_).ask(std::move(question), [&](Result<mediation::Letter> given) { reply = std::move(given); });
    loop_.run_until([&] { return reply.has_value(); });
    return std::move(*reply);
  }

 private:
  gateway::EventLoop loop_;
  gateway::nats::Bus bus_;
};

class Rehearsal {
 public:
  explicit Rehearsal(const MediateOptions& options)
      : plan_(plan_named_by(options)), report_(options.output.file == "-" ? std::cerr : std::cout) {
    if (plan_.asks && !options.nats.urls.empty()) services_.emplace(options.nats);
    if (!options.output.file.empty()) writer_.emplace(options.output);
  }

  // False if it would fail.
  bool show(const Origin& origin, mediation::Message message) {
    say("{}", origin.to_string());
    const Status passed = pass(std::move(message));
    if (!passed) say("  It FAILS: {}", describe(passed.error()));
    return passed.has_value();
  }

  void finish() {
    if (writer_) writer_->sync();
  }

 private:
  Status pass(mediation::Message message) {
    const auto now = std::chrono::floor<broker::Duration>(std::chrono::system_clock::now());
    PSGATE_TRY(const auto selector, broker::SubscriptionFilter::compile(plan_.definition.selector));
    PSGATE_TRY(const bool is_selected, mediation::View(message, now).satisfies(selector));
    if (!is_selected) {
      say("  The SELECTOR is not true, so the mediation does not take it.");
      return {};
    }
    PSGATE_CHECK(mediation::check_no_loop(message.md));
    mediation::Passage passage(plan_, std::move(message), now,
                               [this](std::size_t number, const mediation::Step& step, std::string_view outcome) {
                                 say("  {}. {}: {}", number, step.text, outcome);
                               });
    for (;;) {
      PSGATE_TRY(auto question, passage.proceed());
      if (!question) break;
      if (services_) PSGATE_CHECK(passage.take_reply(services_->ask(std::move(*question))));
      if (!services_) passage.pass_over_question("passed over, since there is no --nats");
    }
    for (auto& [to, result] : passage.outputs) show_output(to, {.md = result.md, .data = std::move(result.data)});
    if (passage.is_dropped) say("  It is dropped.");
    return {};
  }

  void show_output(const mediation::End& to, codec::DumpedMessage message) {
    if (writer_) {
      say("  It goes to {}.", to.to_string());
      return writer_->write(message, FileFormat::dmpmqmsg);
    }
    const bool colour = ::isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
    message.form = "mediated";
    report_ << '\n'
            << to_text(codec::inspect::inspect(std::move(message)), "To " + to.to_string(), {.colour = colour}) << '\n';
  }

  template <class... Args>
  void say(fmt::format_string<Args...> line, Args&&... args) {
    report_ << codec::printable(fmt::format(line, std::forward<Args>(args)...)) << '\n';
  }

  const mediation::Plan plan_;
  std::ostream& report_;
  std::optional<ServiceCaller> services_;
  std::optional<MessageWriter> writer_;
};

}  // namespace

void mediate(const MediateOptions& options) {
  gateway::log::set_level(gateway::log::Level::warning);
  Rehearsal rehearsal(options);
  bool all_pass = true;
  for_each_whole_message(
      options.input, [&](const Origin& origin, codec::DumpedMessage dumped, const codec::Label& label) {
        mediation::Message message{dumped.md.value_or(codec::Md()), std::move(dumped.data), options.topic};
        message.md.next = label;
        all_pass = rehearsal.show(origin, std::move(message)) && all_pass;
      });
  rehearsal.finish();
  flush_output();
  if (!all_pass) throw Failed();
}

}  // namespace psgate::cli
