#include "bounds.h"

int main(void) {
    if (fork() > 0) return puts("ok") < 0;
    setsid();
    if (fork() == 0) sleep(LONGEST_SECONDS);
}
