#pragma once

enum { EINTR = 4 };

extern int errno;
