#include <filesystem>
#include <fstream>

#include "fuzz/seeds/seeds.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: write_seeds FOLDER");
  psgate::fuzz::seeds::Files files;
  psgate::fuzz::seeds::add_messages(files);
  psgate::fuzz::seeds::add_conversations(files);
  psgate::fuzz::seeds::add_compression(files);
  psgate::fuzz::seeds::add_message_channels(files);
  psgate::fuzz::seeds::add_network(files);
  psgate::fuzz::seeds::add_plans(files);
  for (const auto& [name, bytes] : files) {
    const auto path = std::filesystem::path(argv[1]) / (name + ".bin");
    create_directories(path.parent_path());
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
      throw std::runtime_error("cannot write " + path.string());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
