#include <sstream>

#include "cli/files.hpp"
#include "codec/inspect/json.hpp"

namespace psgate::cli {

void compose(const ComposeOptions& options) {
  MessageWriter writer(options.output);
  for_each_file(options.files, [&](const std::string& file, std::istream& stream) {
    bool any = false;
    std::istringstream json(read_text(stream));
    const auto composed = codec::inspect::compose(json, [&](codec::DumpedMessage message) {
      for (const std::string& warning : message.warnings) note(file, warning);
      if (!message.md) message.md = codec::Md{.next = {*message.format, {*message.encoding, *message.ccsid}}};
      writer.write(message, FileFormat::raw);
      any = true;
    });
    if (!composed || !any)
      throw std::runtime_error(fmt::format("{}: {}", file, composed ? "there is no JSON" : composed.error().detail));
  });
  writer.sync();
}

}  // namespace psgate::cli
