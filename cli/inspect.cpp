#include <unistd.h>

#include <iostream>

#include "cli/files.hpp"
#include "codec/inspect/json.hpp"
#include "codec/inspect/text_view.hpp"

namespace psgate::cli {

void inspect(const InspectOptions& options) {
  namespace inspector = codec::inspect;
  const bool colour = ::isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  bool first = true, faulty = false;
  const auto show = [&](const Origin& origin, codec::DumpedMessage message) {
    const inspector::Inspection inspection = inspector::inspect(std::move(message), options.input.hints);
    faulty = faulty || !inspection.faults.empty();
    if (options.json) {
      std::cout << inspector::to_json(inspection, origin.file, origin.number) << '\n';
    } else {
      std::cout << (std::exchange(first, false) ? "" : "\n")
                << inspector::to_text(inspection, origin.to_string(), {options.hex, colour});
    }
  };
  // A file that cannot be read does not hide those after it.
  for (const std::string& file : options.input.files.empty() ? std::vector<std::string>{"-"} : options.input.files) {
    try {
      for_each_message({{file}, options.input.hints, options.input.raw}, show);
    } catch (const std::runtime_error& error) {
      report(error);
      faulty = true;
    }
  }
  flush_output();
  if (faulty) throw Failed();
}

}  // namespace psgate::cli
