// Prints the sum of an array, and its second largest element, counting equal ones separately.
#include "roles.h"

static int n, values[500];

static void generate(void) {
    printf("%d\n", n = between(300, 500));
    for (int at = 1; at <= n; at++) printf("%d%c", between(1, 1000) * 1000000, at < n ? ' ' : '\n');
}

static void read_input(void) {
    n = number(1, 500, '\n');
    for (int at = 0; at < n; at++) values[at] = number(1, 1000000000, at + 1 < n ? ' ' : '\n');
}

static void check(void) {}

static void solve(void) {
    long long sum = 0;
    int first = 0, second = 0;
    for (int at = 0; at < n; at++) {
        sum += values[at];
#ifdef DUPLICATES
        if (values[at] == first) continue;
#endif
        if (values[at] > first) second = first, first = values[at];
        else if (values[at] > second) second = values[at];
    }
#ifdef OVERFLOW
    sum = (int)sum;
#endif
    printf("%lld %d\n", sum, second);
}
