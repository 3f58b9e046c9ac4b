#include "bounds.h"

static int descend(int depth) {
    volatile char frame[1000];
    frame[0] = 1;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

int main(void) { puts(descend(200000) == 200000 ? "ok" : "lost count"); }
