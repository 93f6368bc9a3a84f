// Times the first call of a CALLS file: bench MODEL CALLS THREADS SECONDS. It prints these lines:
//
//   run NANOSECONDS                     each timed run, with no profiler attached
//   memory KIB                          the process's peak until then
//   node SUBGRAPH NODE NANOSECONDS OP   each node of each profiled run
//   inside SUBGRAPH NANOSECONDS NAME    each operator that a delegate ran in place of nodes
//   profiled RUNS
#include <inttypes.h>
#include <sys/resource.h>
#include <time.h>

#include "calls.h"
#include "tensorflow/lite/profiling/telemetry/c/profiler.h"

enum { kWarmUps = 3, kMinRuns = 10, kMaxRuns = 10000, kProfiledRuns = 5, kMaxDepth = 64 };

typedef TfLiteTelemetryProfilerStruct Profiler;

typedef struct {
  const char* model_path;
  const char* calls_path;
  int threads;
} Workload;

// This is a stack of the nodes that have begun. Control flow nests them, and each is charged only
// its own time. Entry 0 is no node: it is there so that every node has a parent.
static struct {
  const char* op;
  int64_t node, subgraph, started, in_children;
} open_nodes[kMaxDepth];
static int depth;
static int recording;

static int64_t Now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void OnEvent(Profiler* self, const char* name, uint64_t status) {}
static void OnOpEvent(Profiler* self, const char* name, int64_t op, int64_t graph, uint64_t status) {}
static void OnSettings(Profiler* self, const char* name, const TfLiteTelemetrySettings* settings) {}

static uint32_t OnBegin(Profiler* self, const char* op, int64_t node, int64_t subgraph) {
  if (++depth == kMaxDepth) abort();
  open_nodes[depth].op = op;
  open_nodes[depth].node = node;
  open_nodes[depth].subgraph = subgraph;
  open_nodes[depth].in_children = 0;
  open_nodes[depth].started = Now();
  return depth;
}

static void OnEnd(Profiler* self, uint32_t handle) {
  const int64_t started = open_nodes[depth].started;
  if (recording) {
    const int64_t own_time = Now() - started - open_nodes[depth].in_children;
    printf("node %" PRId64 " %" PRId64 " %" PRId64 " %s\n", open_nodes[depth].subgraph, open_nodes[depth].node,
           own_time, open_nodes[depth].op);
  }
  // The clock is read again, so that the parent is not charged for the printing.
  --depth;
  open_nodes[depth].in_children += Now() - started;
}

// A delegate reports here each operator that it timed itself.
static void OnTimed(Profiler* self, const char* name, uint64_t microseconds, int64_t op, int64_t graph) {
  if (recording) printf("inside %" PRId64 " %" PRIu64 " %s\n", graph, microseconds * 1000, name);
  open_nodes[depth].in_children += microseconds * 1000;
}

static void Require(TfLiteStatus status) {
  if (status != kTfLiteOk) exit(1);  // The runtime has already said why.
}

// Runs the model at least `min_runs` times, and goes on until `seconds` have passed.
static void Measure(const Workload* workload, Profiler* profiler, int min_runs, double seconds) {
  TfLiteModel* model = TfLiteModelCreateFromFile(workload->model_path);
  TfLiteInterpreterOptions* options = TfLiteInterpreterOptionsCreate();
  TfLiteInterpreterOptionsSetNumThreads(options, workload->threads);
  if (profiler) TfLiteInterpreterOptionsSetTelemetryProfiler(options, profiler);
  TfLiteInterpreter* interpreter = TfLiteInterpreterCreate(model, options);
  FILE* calls = fopen(workload->calls_path, "rb");
  if (!interpreter || !calls) exit(1);

  TfLiteSignatureRunner* signature;
  const int64_t end = Now() + seconds * 1e9;
  for (int run = -kWarmUps; run < min_runs || (run < kMaxRuns && Now() < end); ++run) {
    const int is_warm = run >= 0;
    // A run may overwrite its inputs, so each reads them afresh, from just after the count of calls.
    fseek(calls, sizeof(uint32_t), SEEK_SET);
    Require(PrepareCall(interpreter, calls, &signature));
    recording = profiler && is_warm;
    const int64_t started = Now();
    Require(Invoke(interpreter, signature));
    if (!profiler && is_warm) printf("run %" PRId64 "\n", Now() - started);
  }
  TfLiteInterpreterDelete(interpreter);
}

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const Workload workload = {.model_path = argv[1], .calls_path = argv[2], .threads = atoi(argv[3])};
  const double seconds = atof(argv[4]);

  Measure(&workload, NULL, kMinRuns, seconds);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("memory %ld\n", usage.ru_maxrss);

  Profiler profiler = {NULL, OnEvent, OnOpEvent, OnSettings, OnBegin, OnEnd, OnTimed};
  Measure(&workload, &profiler, kProfiledRuns, 0);
  printf("profiled %d\n", kProfiledRuns);
  return 0;
}
