#include "bounds.h"

int main(void) {
    static char block[MIB];
    for (int count = 0; count < 200; count++) {
        char name[16];
        sprintf(name, "%d", count);
        FILE *file = fopen(name, "w");
        fwrite(block, 1, sizeof block, file);
        fclose(file);
    }
    puts("ok");
}
