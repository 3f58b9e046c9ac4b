#include "bounds.h"

int main(void) {
    signal(SIGTERM, SIG_IGN);
    if (fork() == 0) setsid();
    fork();
    spin();
}
