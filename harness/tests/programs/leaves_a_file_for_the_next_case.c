#include "bounds.h"

#include <sys/stat.h>

int main(void) {
    puts(access("memo", F_OK) == 0 ? "found a memo" : "ok");
    return mkdir("memo", 0700) || !fopen("memo/note", "w");
}
