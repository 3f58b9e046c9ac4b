#include "bounds.h"

int main(void) {
    signal(SIGXFSZ, SIG_IGN);
    static char block[MIB];
    for (int count = 0; count < 500; count++) fwrite(block, 1, sizeof block, stdout);
    sleep(LONGEST_SECONDS);
}
