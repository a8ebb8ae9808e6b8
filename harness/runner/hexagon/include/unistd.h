#pragma once

#include <stddef.h>

enum { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO };

typedef long ssize_t;

ssize_t read(int file, void *data, size_t bytes);
ssize_t write(int file, const void *data, size_t bytes);
int close(int file);
int dup2(int file, int copy);
void alarm(unsigned seconds);

int fork(void);
long syscall(long number, ...);
_Noreturn void _exit(int status); // NOLINT(bugprone-reserved-identifier): POSIX's name
