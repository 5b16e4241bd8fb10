#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>

#include "bench/benchmarks.hpp"

int main(int argc, char** argv) try {
  // Not "auto", which may change device in the middle of a benchmark.
  roomcut::EngineOptions options;
  options.device = "cpu";
  std::vector<std::size_t> sizes{100'000, 2'000'000, 10'000'000};

  static CLI::App app("Times the whole warm call, each stage and RGB-D frames on generated rooms.");
  app.add_option("--device", options.device, "cpu, cuda or cuda:N")->capture_default_str();
  app.add_option("--threads", options.threads, "For the CPU; 0 takes every core");
  app.add_option("--points", sizes, "The sizes of the rooms")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  benchmark::Initialize(&argc, argv, [] {
    std::cout << app.help() << '\n';
    benchmark::PrintDefaultHelp();
  });
  CLI11_PARSE(app, argc, argv);

  return roomcut::bench::run_benchmarks(options, sizes) == 0 ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << "roomcut_bench: " << error.what() << '\n';
  return 1;
}
