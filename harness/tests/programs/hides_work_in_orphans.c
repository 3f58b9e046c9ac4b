#include "bounds.h"

int main(void) {
    int ends[2];
    if (pipe(ends)) return 1;
    for (int each = 0; each < 4; each++) {
        if (fork() == 0) {
            if (fork() == 0) burn(200);
            _exit(0);
        }
    }
    close(ends[1]);
    char byte;
    if (read(ends[0], &byte, 1) == 0) puts("ok");
}
