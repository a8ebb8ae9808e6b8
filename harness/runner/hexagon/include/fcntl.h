#pragma once

enum { O_RDONLY = 0, O_RDWR = 2, F_DUPFD_CLOEXEC = 1030 };

int open(const char *path, int flags);
int fcntl(int file, int command, int argument);
