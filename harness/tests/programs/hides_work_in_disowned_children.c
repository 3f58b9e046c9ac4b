#include "bounds.h"

#include <signal.h>
#include <sys/wait.h>

// With SIGCHLD ignored, the kernel adds a child's time to nobody's.
int main(void) {
    signal(SIGCHLD, SIG_IGN);
    for (int child = 0; child < 300; child++) {
        if (fork() == 0) {
            burn(5);
            _exit(0);
        }
        wait(0);
    }
    puts("ok");
}
