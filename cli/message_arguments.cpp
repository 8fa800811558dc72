// The arguments of the commands that send, receive, explain or rewrite messages.
#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "cli/mediate.hpp"

namespace psgate::cli {
namespace {

using Dialects = std::map<std::string, std::optional<codec::Dialect>>;
const Dialects dialects{{"rfh1", codec::Dialect::rfh1}, {"rfh2", codec::Dialect::rfh2}, {"pcf", codec::Dialect::pcf}};

const CLI::Validator is_ccsid(
    [](const std::string& text) {
      const bool known = ccsid::is_supported(codec::parse_number<std::int32_t>(text).value_or(0));
      return known ? std::string() : codec::quoted(text) + " is not a supported CCSID";
    },
    "");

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

void add_put(CLI::App& app, PutOptions& options) {
  CLI::App& command = *app.add_subcommand("put", "Put messages from files on a queue, if all can be read");
  command.add_option("QUEUE", options.queue, "The queue")->required();
  add_input(command, options.input);
  command.add_option("--skip", options.skip, "Leave out the first so many, which an earlier run has put")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{999'999'999}, ""));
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

void add_mediate(CLI::App& app, MediateOptions& options) {
  CLI::App& command =
      *app.add_subcommand("mediate", "Show what a mediation would make of messages, and change nothing");
  command.add_option("MEDIATION", options.name, "Its name")->required();
  add_input(command, options.input);
  command.add_option("--topic", options.topic, "Take them as publications on this topic")->type_name("TOPIC");
  add_output(command, options.output, "dmpmqmsg");
  command.get_option("--output")
      ->description("Write the results to a new file, and do not show them; - is standard output");
  add_nats_login(command, options.nats, "Really ask the services of ASK steps, on these NATS servers");
  add_console(command, options.console);
  command.add_option("--mqsc", options.script, "Take its definition from this script, and not from a gateway")
      ->type_name("FILE")
      ->excludes("--connect", "--data", "--store");
  command.callback([&] { mediate(options); });
}

void add_compose(CLI::App& app, ComposeOptions& options) {
  CLI::App& command = *app.add_subcommand("compose", "Build messages from the JSON that inspect writes");
  command.add_option("FILE", options.files, "JSON (default: standard input)");
  add_output(command, options.output, "raw");
  command.callback([&] { compose(options); });
}

}  // namespace

void add_message_commands(CLI::App& app) {
  static PubOptions pub_options;
  static SubOptions sub_options;
  static PutOptions put_options;
  static GetOptions get_options;
  static GetOptions browse_options{.browse = true};
  static InspectOptions inspect_options;
  static ConvertOptions convert_options;
  static MediateOptions mediate_options;
  static ComposeOptions compose_options;
  add_pub(app, pub_options);
  add_sub(app, sub_options);
  add_put(app, put_options);
  add_get(app, get_options);
  add_get(app, browse_options);
  add_inspect(app, inspect_options);
  add_convert(app, convert_options);
  add_compose(app, compose_options);
  add_mediate(app, mediate_options);
}

}  // namespace psgate::cli
