#include "bounds.h"

int main(void) {
    for (int count = 0; count < 600 && fork() != 0; count++) {}
    sleep(LONGEST_SECONDS);
}
