// Usage: driver LIBRARY STEP_SECONDS MEMORY_BYTES NAME...
//
// Loads a compiled batch and runs each named program in a process of its own. The program reads NAME.job;
// its standard error goes to NAME.errors, and its Record to NAME.record.
#define _GNU_SOURCE
#include "watch.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIBRARY_REFUSED = 2 };
enum { TOP_LEVEL_EXITED = -1 };  // in place of the signal that ended it

void _swift_stdlib_overrideUnsafeArgvArgc(char **arguments, int count);

static double step_seconds, memory_bytes;
static void (*program)(void);
static const int64_t *job;

const int64_t *gradsmith_job(void) { return job; }

// The file's top-level code sets up its globals. Whether it returns, exits or traps, the steps come next.
static void after_top_level(void) {
  if (!record->summary.started) run_watched(program);
}

static bool top_level_ended;

void gradsmith_end_top_level(void) { top_level_ended = true; }

static void on_exit_called(void) {
  if (!record->summary.started && !top_level_ended) record->summary.top_level_end = TOP_LEVEL_EXITED;
  after_top_level();
}

static void on_crash(int number) {
  if (record->summary.started) return;
  record->summary.top_level_end = number;
  if (ftruncate(STDERR_FILENO, 0)) _exit(HOST_FAILED);
  after_top_level();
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

  supervise(step_seconds, memory_bytes, on_crash);
  atexit(on_exit_called);
  int (*top_level)(int, char **) = dlsym(library, "gradsmith_top_level");
  // As in its reproducer, the file has no arguments. The runtime would otherwise show it ours.
  static char *arguments[] = {"./reproducer", 0};
  _swift_stdlib_overrideUnsafeArgvArgc(arguments, 1);
  if (top_level) top_level(1, arguments);
  after_top_level();
}

int main(int count, char **arguments) {
  step_seconds = atof(arguments[2]);
  memory_bytes = atof(arguments[3]);
  void *library = dlopen(arguments[1], RTLD_NOW);
  if (!library) {
    fprintf(stderr, "%s\n", dlerror());
    return LIBRARY_REFUSED;
  }
  for (int at = 4; at < count; at++) {
    int status;
    pid_t child = record_start() ? fork() : -1;
    if (child == 0) run_child(library, arguments[at]);
    if (child > 0 && waitpid(child, &status, 0) == child &&
        record_save(open_beside(arguments[at], "record", O_WRONLY | O_CREAT | O_TRUNC), status))
      continue;
    perror(arguments[at]);
    return HOST_FAILED;
  }
  return 0;
}
