#include "harness/client/connection.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/errors.h"

enum { MOST_GREETING_BYTES = 4096, ANSWERED = 'y' };

char *client_greeting(GError **error) {
  char words[MOST_GREETING_BYTES];
  const ssize_t length = recv(STDIN_FILENO, words, sizeof words, MSG_DONTWAIT);
  if (length <= 0) {
    fail(error, ERROR_BAD_INPUT,
         "a Python function is verified from Python, by ulpbench.verify or ulpbench.replay");
    return NULL;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL); // processes that it forked would keep the socket open
  return g_utf8_make_valid(words, length);
}

static bool send_request(const char *request, int memory) {
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof memory)] = {0};
  struct iovec text = {.iov_base = (char *)request, .iov_len = strlen(request)};
  const struct msghdr packet = {
      .msg_iov = &text, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  struct cmsghdr *passed = CMSG_FIRSTHDR(&packet);
  *passed = (struct cmsghdr){
      .cmsg_len = CMSG_LEN(sizeof memory), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(passed), &memory, sizeof memory);
  return TEMP_FAILURE_RETRY(sendmsg(STDIN_FILENO, &packet, 0)) > 0;
}

bool client_call(const char *request, int memory) {
  static GMutex turn;
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&turn);
  char answer = 0;
  if (!send_request(request, memory) ||
      TEMP_FAILURE_RETRY(recv(STDIN_FILENO, &answer, 1, 0)) <= 0) {
    tell("the Python process no longer answers");
    _exit(STATUS_MISUSE); // other threads are at work
  }
  return answer == ANSWERED;
}
