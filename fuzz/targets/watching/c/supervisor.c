// Runs a program within limits, and keeps a Record of it that outlives a crash.
#define _GNU_SOURCE
#include "watch.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

// A derivative's frames are many times the original's, and the verdict must not depend on `ulimit -s`.
enum { STACK_BYTES = 1 << 28, SIGNAL_STACK_BYTES = 1 << 17 };
// The watchdog looks this often. A program that took no CPU time at all in 300 looks waits for ever.
enum { LOOK_MICROSECONDS = 100000, IDLE_LOOKS = 300 };
// Less CPU time than this between two looks is the watchdog's own.
static const double IDLE_SECONDS = 0.001;
// A slow original earns its derivative this many times its own time, on top of the limit.
static const double DERIVATIVE_SLOWDOWN = 100;
#ifdef __APPLE__
enum { RSS_UNIT = 1 };
#else
enum { RSS_UNIT = 1024 };
#endif

Record *record;
static double step_seconds, memory_bytes;
static _Atomic double deadline;
static void (*before_crash)(int number);

void gradsmith_stop(int64_t why) {
  record->summary.stop = why;
  _exit(0);
}

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

void gradsmith_begin_step(int64_t is_original) {
  static double began, slowest_original;
  static bool was_original;
  double now = cpu_seconds();
  if (was_original && now - began > slowest_original) slowest_original = now - began;
  began = now;
  was_original = is_original;
  deadline = now + step_seconds + (is_original ? 0 : DERIVATIVE_SLOWDOWN * slowest_original);
}

static void *keep_limits(void *unused) {
  double before = 0;
  for (int idle = 0; idle < IDLE_LOOKS;) {
    usleep(LOOK_MICROSECONDS);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    double now = cpu_seconds();
    if (now > deadline) gradsmith_stop(OUT_OF_TIME);
    if ((double)usage.ru_maxrss * RSS_UNIT > memory_bytes) gradsmith_stop(OUT_OF_MEMORY);
    idle = now - before < IDLE_SECONDS ? idle + 1 : 0;
    before = now;
  }
  gradsmith_stop(BLOCKED);
}

static void use_signal_stack(void) {
  sigaltstack(&(stack_t){.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES}, 0);
}

static void *run_program(void *program) {
  use_signal_stack();
  record->summary.watched = heap_start();
  ((void (*)(void))program)();
  gradsmith_stop(FINISHED);
}

static pthread_t start_thread(void *(*body)(void *), void *argument, size_t stack_bytes) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  if (pthread_create(&thread, &attributes, body, argument)) _exit(HOST_FAILED);
  return thread;
}

static void on_crash(int number, siginfo_t *details, void *context) {
  if (before_crash) before_crash(number);
  heap_explain_crash(details->si_addr);
  signal(number, SIG_DFL);
  raise(number);
}

void supervise(double seconds_for_a_step, double most_bytes, void (*on_signal)(int number)) {
  step_seconds = seconds_for_a_step;
  memory_bytes = most_bytes;
  before_crash = on_signal;
  use_signal_stack();
  int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT, SIGFPE};
  struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  for (size_t at = 0; at < sizeof crashes / sizeof *crashes; at++) sigaction(crashes[at], &action, 0);
  gradsmith_begin_step(false);
  start_thread(keep_limits, 0, SIGNAL_STACK_BYTES);
}

void run_watched(void (*program)(void)) {
  record->summary.started = true;
  gradsmith_begin_step(false);
  pthread_join(start_thread(run_program, program, STACK_BYTES), 0);
}

bool record_start(void) {
  if (!record) record = mmap(0, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (record == MAP_FAILED) return false;
  record->summary = (Summary){0};
  return true;
}

bool record_save(int descriptor, int wait_status) {
  Summary *summary = &record->summary;
  summary->wait_status = wait_status;
  // A wild write may have hit the counts.
  if ((uint64_t)summary->output_count > OUTPUT_CAPACITY) summary->output_count = 0, summary->stop = DAMAGED;
  if ((uint64_t)summary->event_count > EVENT_CAPACITY + EVENT_RESERVE) summary->event_count = 0, summary->stop = DAMAGED;
  FILE *file = fdopen(descriptor, "w");
  fwrite(summary, sizeof *summary, 1, file);
  fwrite(record->outputs, sizeof(double), summary->output_count, file);
  fwrite(record->events, sizeof(Event), summary->event_count, file);
  return !ferror(file) && !fclose(file);
}
