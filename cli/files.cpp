#include "cli/files.hpp"

#include <unistd.h>

#include <cstring>
#include <iostream>

#include "ccsid/file_text.hpp"

namespace psgate::cli {
namespace {

[[noreturn]] void fail_with_errno(std::string_view what) {
  throw std::runtime_error(fmt::format("cannot {}: {}", what, std::strerror(errno)));
}

}  // namespace

std::ifstream open_file(const std::filesystem::path& file) {
  errno = EISDIR;
  std::ifstream stream = is_directory(file) ? std::ifstream() : std::ifstream(file, std::ios::binary);
  if (!stream.is_open()) fail_with_errno("read " + file.string());
  return stream;
}

std::string read_text(std::istream& stream) {
  return ccsid::decode_file(std::string(std::istreambuf_iterator<char>(stream), {}));
}

void for_each_file(std::vector<std::string> files,
                   const std::function<void(const std::string&, std::istream&)>& visit) {
  if (files.empty()) files = {"-"};
  for (const std::string& file : files) {
    if (file == "-" && ::isatty(STDIN_FILENO) != 0) std::cerr << "Paste it, then press Ctrl-D on a line of its own.\n";
    std::ifstream opened = file == "-" ? std::ifstream() : open_file(file);
    std::istream& stream = file == "-" ? std::cin : opened;
    visit(file == "-" ? "standard input" : file, stream);
    if (stream.bad()) fail_with_errno("read " + file);
  }
}

void for_each_message(const InputOptions& options,
                      const std::function<void(const Origin&, codec::DumpedMessage)>& visit) {
  for_each_file(options.files, [&](const std::string& file, std::istream& stream) {
    Origin origin{file};
    const auto take = [&](codec::DumpedMessage message) {
      // An empty file is more likely a failed export than an empty message.
      if (!options.raw && message.form == "raw" && message.data.empty() && !message.fault) return true;
      ++origin.number;
      visit(origin, std::move(message));
      return true;
    };
    codec::read_dump(stream, take, {.verbatim = options.raw});
    if (origin.number == 0) throw std::runtime_error(file + " holds no message");
  });
}

void for_each_whole_message(
    const InputOptions& options,
    const std::function<void(const Origin&, codec::DumpedMessage, const codec::Label&)>& visit) {
  for_each_message(options, [&](const Origin& origin, codec::DumpedMessage message) {
    if (message.declared_size > message.data.size() && !message.fault) {
      message.fault = fmt::format("the dump has only {} of its {} bytes", message.data.size(), *message.declared_size);
    }
    if (message.fault) throw std::runtime_error(fmt::format("{}: {}", origin.to_string(), *message.fault));
    std::vector<std::string> inferred;
    codec::Label label = codec::inspect::infer_label(message, options.hints, inferred);
    for (const std::string& guess : inferred) note(origin.to_string(), "inferred " + guess);
    for (const std::string& warning : message.warnings) note(origin.to_string(), warning);
    if (!message.properties.empty()) {
      auto whole = codec::inspect::with_listed_properties(message, label);
      if (!whole) throw std::runtime_error(fmt::format("{}: {}", origin.to_string(), describe(whole.error())));
      note(origin.to_string(), "the properties that are listed apart go into an MQRFH2");
      label = std::move(whole->label);
      message.data = std::move(whole->data);
    }
    visit(origin, std::move(message), label);
  });
}

void note(std::string_view subject, std::string_view text) {
  std::cerr << codec::printable(fmt::format("psgate: {}: {}", subject, text)) << '\n';
}

void report(const std::exception& error) { std::cerr << "psgate: " << codec::printable(error.what()) << '\n'; }

void flush_output() {
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
}

MessageWriter::MessageWriter(const OutputOptions& options) : file_(stdout, std::fflush), format_(options.format) {
  if (options.file.empty() || options.file == "-") return;
  file_ = {std::fopen(options.file.c_str(), "wbx"), std::fclose};
  if (!file_) fail_with_errno("create " + options.file.string());
}

void MessageWriter::write(const codec::DumpedMessage& message, FileFormat by_default) {
  const bool to_terminal = ::isatty(::fileno(file_.get())) != 0;
  if (!format_) format_ = to_terminal ? FileFormat::dmpmqmsg : by_default;
  if (format_ == FileFormat::raw && to_terminal)
    throw std::runtime_error("will not write raw bytes to a terminal; see --output");
  if (format_ == FileFormat::raw && written_ > 0) {
    throw std::runtime_error("a raw file holds one message, and there are more; use --output-format dmpmqmsg");
  }
  const std::string bytes =
      format_ == FileFormat::raw ? message.md_bytes + message.data : codec::write_dmpmqmsg(message.md, message.data);
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail_with_errno("write the output");
  ++written_;
}

void MessageWriter::sync() {
  if (std::fflush(file_.get()) != 0) fail_with_errno("write the output");
  if (::fsync(::fileno(file_.get())) != 0 && errno != EINVAL)
    fail_with_errno("sync the output");  // A pipe has no sync.
}

}  // namespace psgate::cli
