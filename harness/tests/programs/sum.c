#include <stdio.h>

int main(void) {
    long long sum = 0;
    for (long long term; scanf("%lld", &term) == 1;) sum += term;
    printf("%lld\n", sum);
}
