// Usage: driver LIBRARY STEP_SECONDS MEMORY_BYTES NAME...
//
// Loads a compiled batch and runs each named program in a process of its own. The program reads NAME.job;
// its standard error goes to NAME.errors, and its Record to NAME.record.
#define _GNU_SOURCE
#include "driver.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { HOST_FAILED = 1, LIBRARY_REFUSED = 2 };
enum { TOP_LEVEL_EXITED = -1 };  // in place of the signal that ended it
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

void _swift_stdlib_overrideUnsafeArgvArgc(char **arguments, int count);

Record *record;
static double step_seconds, memory_bytes;
static _Atomic double deadline;
static void (*program)(void);
static const int64_t *job;

const int64_t *gradsmith_job(void) { return job; }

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

static void *run_program(void *unused) {
  use_signal_stack();
  record->summary.watched = heap_start();
  program();
  gradsmith_stop(FINISHED);
}

static pthread_t start_thread(void *(*body)(void *), size_t stack_bytes) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  if (pthread_create(&thread, &attributes, body, 0)) _exit(HOST_FAILED);
  return thread;
}

// The file's top-level code sets up its globals. Whether it returns, exits or traps, the steps come next.
static void after_top_level(void) {
  if (record->summary.started) return;
  record->summary.started = true;
  gradsmith_begin_step(false);
  pthread_join(start_thread(run_program, STACK_BYTES), 0);
}

static bool top_level_ended;

void gradsmith_end_top_level(void) { top_level_ended = true; }

static void on_exit_called(void) {
  if (!record->summary.started && !top_level_ended) record->summary.top_level_end = TOP_LEVEL_EXITED;
  after_top_level();
}

static void on_crash(int number, siginfo_t *details, void *context) {
  if (!record->summary.started) {
    record->summary.top_level_end = number;
    if (ftruncate(STDERR_FILENO, 0)) _exit(HOST_FAILED);
    after_top_level();
  }
  heap_explain_crash(details->si_addr);
  signal(number, SIG_DFL);
  raise(number);
}

static int open_beside(const char *name, const char *suffix, int flags) {
  char path[256];
  snprintf(path, sizeof path, "%s.%s", name, suffix);
  int file = open(path, flags, 0600);
  if (file >= 0) return file;
  perror(path);
  _exit(HOST_FAILED);
}

static void run_child(void *library, const char *name) {
  struct stat about;
  int job_file = open_beside(name, "job", O_RDONLY);
  fstat(job_file, &about);
  job = mmap(0, about.st_size, PROT_READ, MAP_PRIVATE, job_file, 0);
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  dup2(open_beside(name, "errors", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND), STDERR_FILENO);
  program = dlsym(library, name);
  if (!program || job == MAP_FAILED) _exit(HOST_FAILED);

  use_signal_stack();
  int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT, SIGFPE};
  struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  for (size_t at = 0; at < sizeof crashes / sizeof *crashes; at++) sigaction(crashes[at], &action, 0);
  gradsmith_begin_step(false);
  start_thread(keep_limits, SIGNAL_STACK_BYTES);

  atexit(on_exit_called);
  int (*top_level)(int, char **) = dlsym(library, "gradsmith_top_level");
  // As in its reproducer, the file has no arguments. The runtime would otherwise show it ours.
  static char *arguments[] = {"./reproducer", 0};
  _swift_stdlib_overrideUnsafeArgvArgc(arguments, 1);
  if (top_level) top_level(1, arguments);
  after_top_level();
}

static bool save_record(const char *name) {
  Summary *summary = &record->summary;
  FILE *file = fdopen(open_beside(name, "record", O_WRONLY | O_CREAT | O_TRUNC), "w");
  fwrite(summary, sizeof *summary, 1, file);
  fwrite(record->outputs, sizeof(double), summary->output_count, file);
  fwrite(record->events, sizeof(Event), summary->event_count, file);
  return !ferror(file) && !fclose(file);
}

int main(int count, char **arguments) {
  step_seconds = atof(arguments[2]);
  memory_bytes = atof(arguments[3]);
  void *library = dlopen(arguments[1], RTLD_NOW);
  if (!library) {
    fprintf(stderr, "%s\n", dlerror());
    return LIBRARY_REFUSED;
  }
  record = mmap(0, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  for (int at = 4; at < count; at++) {
    int status;
    pid_t child = -1;
    if (record != MAP_FAILED) {
      record->summary = (Summary){0};
      child = fork();
    }
    if (child == 0) run_child(library, arguments[at]);
    if (child > 0 && waitpid(child, &status, 0) == child) {
      record->summary.wait_status = status;
      if (save_record(arguments[at])) continue;
    }
    perror(arguments[at]);
    return HOST_FAILED;
  }
  return 0;
}
