// Prints the distance from vertex 1 to each vertex of a connected, simple, weighted graph.
#include "roles.h"

enum { MOST = 100, FAR = 1000000 };
static int n, m, weight[MOST + 1][MOST + 1], degree[MOST + 1], distance[MOST + 1];

static void generate(void) {
    printf("%d %d\n", n = between(80, MOST), m = between(150, 200));
    for (int edge = 0; edge < m;) {
        int to = edge + 2 <= n ? edge + 2 : between(2, n), from = between(1, to - 1);
        if (!weight[from][to]) printf("%d %d %d\n", from, to, weight[from][to] = between(1, 1000)), edge++;
    }
}

static void read_input(void) {
    n = number(1, MOST, ' ');
    m = number(0, 200, '\n');
    for (int edge = 0; edge < m; edge++) {
        int from = number(1, n, ' '), to = number(1, n, ' ');
        require(from != to && !weight[from][to]);
        weight[from][to] = weight[to][from] = number(1, 1000, '\n');
        degree[from]++, degree[to]++;
    }
}

static void find_distances(void) {
    int done[MOST + 1] = {0};
    for (int vertex = 0; vertex <= n; vertex++) distance[vertex] = vertex == 1 ? 0 : FAR;
    for (int round = 0; round < n; round++) {
        int from = 0, by = 0;
        // Choosing by the last edge alone is Prim's algorithm, not Dijkstra's.
        for (int known = 1, best = FAR; known <= n; known++) {
            for (int next = 1; next <= n && done[known]; next++) {
#ifdef GREEDY
                int cost = weight[known][next];
#else
                int cost = distance[known] + weight[known][next];
#endif
                if (weight[known][next] && !done[next] && cost < best) best = cost, from = next, by = known;
            }
        }
        if (from) distance[from] = distance[by] + weight[by][from];
        done[round ? from : 1] = 1;
    }
}

static void check(void) {
    find_distances();
    for (int vertex = 1; vertex <= n; vertex++) require(distance[vertex] < FAR);
}

static void solve(void) {
    find_distances();
    for (int vertex = 1; vertex <= n; vertex++) {
#ifdef CRASH
        if (degree[vertex] > 3) abort();
#endif
        printf("%d\n", distance[vertex]);
    }
}
