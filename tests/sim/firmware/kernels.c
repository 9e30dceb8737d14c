/* What control firmware spends its time on: a checksum, a filter, a matrix, a list and a parser. */
#include "board.h"

#ifndef ROUNDS
#define ROUNDS 1
#endif
#define N 16

typedef struct Node {
    struct Node *next;
    uint32_t value;
} Node;

static uint8_t bytes[256];
static int16_t matrix[N][N];
static Node nodes[64];
volatile uint32_t result;

NOINLINE static uint32_t checksum(uint32_t crc)
{
    for (unsigned i = 0; i < 64; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? (crc >> 1) ^ 0xedb88320 : crc >> 1;
    }
    return crc;
}

NOINLINE static int32_t multiply_row(int row)
{
    int32_t total = 0;

    for (int column = 0; column < N; column++) {
        int32_t sum = 0;

        for (int k = 0; k < N; k++)
            sum += matrix[row][k] * matrix[k][column];
        total ^= sum >> 4;
    }
    return total;
}

NOINLINE static Node *insert(Node *list, Node *node)
{
    Node **link = &list;

    while (*link && (*link)->value < node->value)
        link = &(*link)->next;
    node->next = *link;
    *link = node;
    return list;
}

NOINLINE static uint32_t parse(void)
{
    uint32_t number = 0, total = 0;

    for (unsigned i = 0; i < sizeof bytes; i++) {
        if (bytes[i] >= '0' && bytes[i] <= '9') {
            number = number * 10 + bytes[i] - '0';
        } else if (bytes[i] == ',' || bytes[i] == '+') {
            total += number;
            number = 0;
        }
    }
    return total;
}

int main(void)
{
    uint32_t state = 1;

    for (unsigned i = 0; i < sizeof bytes; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = '+' + (state >> 28);
        matrix[i / N][i % N] = (int16_t)(state >> 22);
    }
    for (int round = 0; round < ROUNDS; round++) {
        Node *list = 0;

        state = checksum(state) + parse();
        for (int row = 0; row < 4; row++)
            state += multiply_row((row + round) % N);
        for (unsigned i = 0; i < 64; i++) {
            nodes[i].value = state = state * 1664525 + 1013904223;
            list = insert(list, &nodes[i]);
        }
        result = list->value;
    }
    return 0;
}
