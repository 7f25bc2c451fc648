// Linux only: an executable's symbols come first, so these see the retains and releases of generated code.
#define _GNU_SOURCE
#include "watch.h"

#include <dlfcn.h>

static void *(*real_retain)(void *), *(*real_retain_n)(void *, uint32_t);
static void (*real_release)(void *), (*real_release_n)(void *, uint32_t);

// A library's initializer may retain before any of ours has run.
#define REAL(name) (real_##name ? real_##name : (real_##name = dlsym(RTLD_NEXT, "swift_" #name)))

void gradsmith_use(int64_t kind, const void *object);

void *swift_retain(void *object) {
  gradsmith_use(RETAIN, object);
  return REAL(retain)(object);
}

void *swift_retain_n(void *object, uint32_t count) {
  gradsmith_use(RETAIN, object);
  return REAL(retain_n)(object, count);
}

void swift_release(void *object) {
  gradsmith_use(RELEASE, object);
  REAL(release)(object);
}

void swift_release_n(void *object, uint32_t count) {
  gradsmith_use(RELEASE, object);
  REAL(release_n)(object, count);
}
