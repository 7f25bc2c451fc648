// Carries out the scenarios' steps on a program that Enzyme has compiled into this process. See modes.py.
#include "watch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ORIGINAL, MAKE, CALL, CONSUME, DROP };  // as in oracles/scenarios.py
// `flat` does not say how many outputs it has: they end at the first that is unwritten. A guard page comes after.
enum { MOST_OUTPUTS = 1 << 16, PAGE = 1 << 16 };

typedef void Flat(const double *inputs, const double *fixed, double *outputs);
typedef struct { long ins, outs; double *inputs, *gradient; const double *fixed; double *outputs, *seeds; void *tape; } Run;
typedef void Half(Run *);
typedef struct { long count; const double *at; } Numbers;
typedef struct { Numbers inputs, fixed; long output_count; } Point;

static Flat *flat;
static Half *make, *pull;
static const double *job;

// The compiled program calls this. Without a derivative, the job has only the original's steps.
void gradsmith_offer(Flat *original, Half *first_half, Half *second_half) {
  flat = original, make = first_half, pull = second_half;
}

static long next_whole(void) { return *job++; }

static Numbers next_numbers(void) {
  Numbers numbers = {next_whole()};
  numbers.at = job;
  job += numbers.count;
  return numbers;
}

static const uint64_t unwritten = FRESH_POISON;

static double *blanked(double *numbers, long count) {
  for (long at = 0; at < count; at++) memcpy(&numbers[at], &unwritten, sizeof unwritten);
  return numbers;
}

static double *zeros(long count) { return calloc(count + 1, sizeof(double)); }

#define WATCHED(call) (gradsmith_scribble_stack(), watching = true, (call), watching = false)

static Numbers run_original(Point *point, double *outputs) {
  WATCHED(flat(point->inputs.at, point->fixed.at, outputs));
  long count = 0;
  while (count < MOST_OUTPUTS && memcmp(&outputs[count], &unwritten, sizeof unwritten)) count++;
  return (Numbers){point->output_count = count, outputs};
}

static Numbers run_make(const Point *point, Run *run) {
  long ins = point->inputs.count, outs = point->output_count;
  *run = (Run){ins, outs, zeros(ins), zeros(ins), point->fixed.at, blanked(zeros(outs), outs), zeros(outs)};
  memcpy(run->inputs, point->inputs.at, ins * sizeof(double));
  WATCHED(make(run));
  return (Numbers){outs, run->outputs};
}

static Numbers run_pull(Run *run, Numbers seed) {
  memset(run->gradient, 0, run->ins * sizeof(double));
  for (long at = 0; at < run->outs; at++) run->seeds[at] = seed.at[at % seed.count];
  WATCHED(pull(run));
  return (Numbers){run->ins, run->gradient};
}

static void run_steps(void) {
  size_t bytes = MOST_OUTPUTS * sizeof(double);
  double *outputs = mmap(0, bytes + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (outputs == MAP_FAILED || mprotect(outputs + MOST_OUTPUTS, PAGE, PROT_NONE)) gradsmith_stop(OUT_OF_MEMORY);
  long point_count = next_whole();
  Point *points = calloc(point_count, sizeof *points);
  for (long at = 0; at < point_count; at++) points[at].inputs = next_numbers(), points[at].fixed = next_numbers();

  Run slots[2];
  for (long step = 0, count = next_whole(), alive = 0, written = MOST_OUTPUTS; step < count; step++) {
    long action = next_whole();
    Point *point = &points[next_whole()];
    Run *slot = &slots[next_whole()];
    Numbers seed = next_numbers(), result;
    gradsmith_begin_step(action == ORIGINAL);
    if (action == ORIGINAL) result = run_original(point, blanked(outputs, written)), written = result.count;
    else if (action == MAKE) result = run_make(point, slot), alive++;
    else result = run_pull(slot, seed), alive--;
    gradsmith_end_step(step, result.at, result.count, !alive);
  }
}

void gradsmith_run(const double *words, double step_seconds, double memory_bytes) {
  job = words;
  supervise(step_seconds, memory_bytes, 0);
  run_watched(run_steps);
}
