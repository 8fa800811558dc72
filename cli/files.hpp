// Messages from and to the files that the options name.
#pragma once

#include <fstream>

#include "cli/commands.hpp"

namespace psgate::cli {

[[nodiscard]] std::ifstream open_file(const std::filesystem::path& file);
// All of it, as UTF-8.
[[nodiscard]] std::string read_text(std::istream& stream);
void for_each_file(std::vector<std::string> files, const std::function<void(const std::string&, std::istream&)>& visit);

struct Origin {
  std::string file;
  std::size_t number = 0;

  [[nodiscard]] std::string to_string() const { return fmt::format("{}, message {}", file, number); }
};

// A file with no message in it is an error.
void for_each_message(const InputOptions& options,
                      const std::function<void(const Origin&, codec::DumpedMessage)>& visit);
// The same for those who need whole messages: it refuses one that is cut, and reports what it had to guess.
void for_each_whole_message(const InputOptions& options,
                            const std::function<void(const Origin&, codec::DumpedMessage, const codec::Label&)>& visit);

// A line on standard error.
void note(std::string_view subject, std::string_view text);
void report(const std::exception& error);

// Throws if anything given to std::cout was lost.
void flush_output();

class MessageWriter {
 public:
  // Never overwrites a file.
  explicit MessageWriter(const OutputOptions& options);

  // The format of the first message is the default for the file.
  void write(const codec::DumpedMessage& message, FileFormat by_default);
  // Returns once all that was written is safe.
  void sync();

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::optional<FileFormat> format_;
  std::size_t written_ = 0;
};

}  // namespace psgate::cli
