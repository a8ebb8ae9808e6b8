#pragma once

enum { POLLRDHUP = 0x2000 };

struct pollfd {
  int fd;
  short events, revents;
};

int poll(struct pollfd *watched, unsigned count, int milliseconds); // fewer than 1000
