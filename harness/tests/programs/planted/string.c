// Prints the length of the longest run of one letter.
#include "roles.h"

static int n;
static char letters[500];

static void generate(void) {
    printf("%d\n", n = between(300, 500));
    while (n--) putchar(between('a', 'c'));
    putchar('\n');
}

static void read_input(void) {
    n = number(1, 500, '\n');
    for (int at = 0; at < n; at++) require((letters[at] = getchar()) >= 'a' && letters[at] <= 'z');
    require(getchar() == '\n');
}

static void check(void) {}

static void solve(void) {
    int longest = 0, run = 0;
#ifdef OFF_BY_ONE
    n--;
#endif
    for (int at = 0; at < n; at++) {
        run = at && letters[at] == letters[at - 1] ? run + 1 : 1;
        if (run > longest) longest = run;
    }
    printf("%d\n", longest);
}
