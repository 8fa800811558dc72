#include "cli/files.hpp"
#include "codec/writer.hpp"

namespace psgate::cli {

void convert(const ConvertOptions& options) {
  std::string subject;
  std::ignore = ccsid::configure({.on_substitution = [&](const ccsid::Substitution& event) {
    note(subject, fmt::format("{} character(s) have no place in CCSID {}, and were substituted", event.characters,
                              event.to_ccsid));
  }});
  MessageWriter writer(options.output);
  for_each_whole_message(options.input,
                         [&](const Origin& origin, codec::DumpedMessage message, const codec::Label& label) {
                           subject = origin.to_string();
                           auto rewritten = codec::inspect::rewrite({label, message.data}, options.wanted);
                           if (!rewritten)
                             throw std::runtime_error(fmt::format("{}: {}", subject, describe(rewritten.error())));
                           for (const std::string& loss : rewritten->losses) note(subject, loss);

                           const bool lists_md = message.md && !message.md_coding;
                           if (!message.md) message.md.emplace();
                           message.md->next = rewritten->label;
                           if (message.md_coding)
                             message.md_bytes = require(codec::write(*message.md, *message.md_coding));
                           message.data = std::move(rewritten->data);
                           writer.write(message, lists_md ? FileFormat::dmpmqmsg : FileFormat::raw);
                         });
  writer.sync();
}

}  // namespace psgate::cli
