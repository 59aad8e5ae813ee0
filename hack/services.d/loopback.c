// Preloaded into the Java servers, this turns a bind to every interface into a
// bind to loopback. YARN's shuffle service and MapReduce's application master
// have no setting for that. The JVMs are told to use IPv4 only.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netinet/in.h>
#include <sys/socket.h>

int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t length) {
  int (*next)(int, const struct sockaddr *, socklen_t) = dlsym(RTLD_NEXT, "bind");
  const struct sockaddr *wanted = address.__sockaddr__;
  if (wanted && length >= sizeof(struct sockaddr_in) && wanted->sa_family == AF_INET) {
    struct sockaddr_in local = *address.__sockaddr_in__;
    if (local.sin_addr.s_addr == htonl(INADDR_ANY)) {
      local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    }
    return next(fd, (const struct sockaddr *)&local, sizeof local);
  }
  return next(fd, wanted, length);
}
