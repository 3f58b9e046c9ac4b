// Each problem here is one file. A macro picks its role: generator, validator, or a solution that
// is right or has one bug. The generators ignore SIZE, so all the shrinking is done by editing.
#include <stdio.h>
#include <stdlib.h>

static void generate(void), check(void), solve(void);

static int between(int low, int high) { return low + rand() % (high - low + 1); }

static void require(int holds) {
    if (!holds) exit(3);
}

// Reads a number in a range, and the one character that must follow it.
static int number(int low, int high, char after) {
    int value, next = getchar();
    require(next >= '0' && next <= '9' && ungetc(next, stdin) && scanf("%d", &value) == 1);
    require(low <= value && value <= high && getchar() == after);
    return value;
}

static void read_input(void);

int main(int count, char **arguments) {
#if defined GENERATOR
    srand(count > 1 ? atoi(arguments[1]) : 0);
    generate();
#elif defined VALIDATOR
    read_input();
    require(getchar() == EOF);
    check();
#else
    read_input();
    solve();
#endif
}
