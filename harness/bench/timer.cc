#include "harness/bench/timer.h"

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

namespace {

class Collector : public benchmark::BenchmarkReporter {
public:
  Collector(size_t count, double *seconds_per_call) : rounds(count), seconds(seconds_per_call) {}

  bool ReportContext(const Context & /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run> &runs) override {
    for (const Run &run : runs) {
      if (run.run_type == Run::RT_Iteration && run.real_accumulated_time > 0) {
        seconds[std::stoul(run.run_name.function_name) * rounds + run.repetition_index] =
            run.real_accumulated_time / static_cast<double>(run.iterations);
      }
    }
  }

private:
  size_t rounds;
  double *seconds;
};

// Flags win over the BENCHMARK_* variables that a user's CI may have set for its own benchmarks.
void initialise() {
  static std::vector<std::string> flags = {
      "ulpbench",
      "--benchmark_enable_random_interleaving=true",
      "--benchmark_list_tests=false",
      "--benchmark_display_aggregates_only=false",
      "--benchmark_report_aggregates_only=false",
      "--benchmark_min_warmup_time=0",
      "--benchmark_perf_counters=",
      "--benchmark_out=",
  };
  std::vector<char *> arguments;
  arguments.reserve(flags.size());
  for (std::string &flag : flags) {
    arguments.push_back(flag.data());
  }
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns each benchmark

// One request runs a whole batch, so no traffic with the runner is ever timed.
template <typename Sample> benchmark::internal::Benchmark *enrol(size_t number, Sample sample) {
  const auto batch = [=](benchmark::State &state) {
    while (state.KeepRunningBatch(state.max_iterations)) {
      const double seconds = sample(state.max_iterations);
      if (seconds < 0) {
        state.SkipWithError("");
        break;
      }
      state.SetIterationTime(seconds);
    }
  };
  // NOLINTNEXTLINE(readability-redundant-string-cstr): before 1.8, it takes no std::string
  return benchmark::RegisterBenchmark(std::to_string(number).c_str(), batch)->UseManualTime();
}

void run_enrolled(size_t rounds, double *seconds_per_call) {
  initialise();
  Collector collector(rounds, seconds_per_call);
  benchmark::RunSpecifiedBenchmarks(&collector, ".");
  benchmark::ClearRegisteredBenchmarks();
}

} // namespace

void timer_compare(size_t contenders, size_t rounds, double round_seconds, timer_sample *sample,
                   void *context, double *seconds_per_call) {
  for (size_t contender = 0; contender < contenders; contender++) {
    enrol(contender, [=](uint64_t calls) { return sample(context, contender, calls); })
        ->MinTime(round_seconds)
        ->Repetitions(static_cast<int>(rounds));
  }
  run_enrolled(rounds, seconds_per_call);
}

void timer_sequence(size_t count, uint64_t calls, timer_sample *sample, void *context,
                    double *seconds_per_call) {
  size_t position = 0;
  enrol(0, [&](uint64_t batch) { return sample(context, position++, batch); })
      ->Iterations(static_cast<benchmark::IterationCount>(calls))
      ->Repetitions(static_cast<int>(count));
  run_enrolled(count, seconds_per_call);
}

// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
