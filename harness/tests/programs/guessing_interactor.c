// The input is a number from 1 to 100, to be guessed in 7 tries. It speaks Kattis's protocol if its
// third argument is a folder, and testlib's otherwise. A secret of 0 makes it crash.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char **paths;

static int finish(int is_right, const char *message, int tries) {
    if (paths[3][strlen(paths[3]) - 1] == '/') {
        char note[4096];
        snprintf(note, sizeof note, "%sjudgemessage.txt", paths[3]);
        fputs(message, fopen(note, "w"));
        return is_right ? 42 : 43;
    }
    fprintf(fopen(paths[2], "w"), "%d\n", tries);
    fputs(message, stderr);
    return !is_right;
}

int main(int count, char **arguments) {
    paths = arguments;
    int secret = 0, guess;
    if (count < 4 || fscanf(fopen(paths[1], "r"), "%d", &secret) != 1 || !secret) abort();
    for (int tries = 1; tries <= 7; tries++) {
        if (scanf("%d", &guess) != 1) return finish(0, "no guess came", tries);
        if (guess < 1 || guess > 100) return finish(0, "out of range", tries);
        puts(guess < secret ? "higher" : guess > secret ? "lower" : "right");
        fflush(stdout);
        if (guess == secret) return finish(1, "guessed", tries);
    }
    return finish(0, "out of tries", 7);
}
