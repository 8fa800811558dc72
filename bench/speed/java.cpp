#include "bench/speed/java.hpp"

#include <sstream>

#include "bench/speed/contests.hpp"
#include "tests/broker/scratch_folder.hpp"
#include "tests/support/process.hpp"

namespace psgate::bench {

Figures run_java(std::vector<std::string> arguments) {
  const tests::ScratchFolder folder;
  arguments.insert(arguments.begin(), {"-XX:+UseParallelGC", "-Dcom.ibm.msg.client.commonservices.log.status=OFF",
                                       "-Xms1g", "-XX:+AlwaysPreTouch"});
  tests::Process java(program("JAVA"), std::move(arguments), folder.path / "log");
  if (java.await_exit(std::chrono::hours(1)) != 0) throw std::runtime_error("Java failed. Its log:\n" + java.log());
  Figures figures;
  std::istringstream output(java.log());
  for (std::string line; std::getline(output, line);) {
    const std::size_t sign = line.find(" = ");
    if (sign != std::string::npos) figures[line.substr(0, sign)].push_back(std::stod(line.substr(sign + 3)));
  }
  return figures;
}

}  // namespace psgate::bench
