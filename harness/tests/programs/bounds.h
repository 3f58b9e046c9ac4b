// Included by every program that misbehaves, so that each ends by itself if the judge fails it.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef _WIN32
#include <pthread.h>
#else
#include <sys/mman.h>
#endif

enum { LONGEST_SECONDS = 30, MIB = 1 << 20 };

// Uses this much of the calling thread's CPU time.
static void burn(long milliseconds) {
    struct timespec used;
    do {
        for (volatile int step = 0; step < 100000; step++) {}
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < milliseconds);
}

static void spin(void) { burn(LONGEST_SECONDS * 1000); }

static void touch(long reserved, long touched) {
#ifdef __linux__
    volatile char *memory = mmap(0, reserved, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, reserved, MADV_NOHUGEPAGE);
#else
    volatile char *memory = malloc(reserved);
#endif
    for (long at = 0; at < touched; at += 4096) memory[at] = 1;
}
