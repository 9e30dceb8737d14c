#pragma once

int classify(int value);
int sum_to(int last);
int halve(int value);
