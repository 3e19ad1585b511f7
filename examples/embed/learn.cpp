// Learns a policy through the C++ interface, scores it, and runs it.
#include <algorithm>
#include <iostream>
#include <pilot/pilot.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: learn SKETCH DATA\n";
    return 2;
  }
  try {
    const pilot::Files data{{argv[2]}};
    const pilot::Policy policy = pilot::Sketch::read(argv[1]).synthesize(data).policy;
    std::cout << policy.text();

    for (const auto& [name, value] : policy.evaluate(data).figures)
      std::cerr << name << ": " << value << "\n";
    const std::vector<int> actions = policy.run(data).actions;
    std::cerr << std::count(actions.begin(), actions.end(), 0) << " of " << actions.size()
              << " frames are " << policy.actions()[0] << "\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
