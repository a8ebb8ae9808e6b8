#pragma once

int waitpid(int process, int *status, int options);
