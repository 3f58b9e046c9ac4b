#include "bounds.h"

#include <pthread.h>

static void *work(void *unused) {
    burn(200);
    return unused;
}

int main(void) {
    pthread_t threads[4];
    for (int each = 0; each < 4; each++) pthread_create(&threads[each], 0, work, 0);
    for (int each = 0; each < 4; each++) pthread_join(threads[each], 0);
    puts("ok");
}
