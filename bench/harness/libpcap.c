// Compiles a filter for Ethernet. No name is looked up: the linker sends those
// calls here.

#include <netdb.h>
#include <pcap/pcap.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int __wrap_getaddrinfo(void) { return EAI_NONAME; }
int __wrap_getnetbyname_r(void) { return -1; }
int __wrap_getprotobyname_r(void) { return -1; }
int __wrap_ether_hostton(void) { return -1; }

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  char* text = strndup((const char*)data, size);
  pcap_t* capture = pcap_open_dead(DLT_EN10MB, 65535);
  struct bpf_program program;
  if (pcap_compile(capture, &program, text, 1, PCAP_NETMASK_UNKNOWN) == 0)
    pcap_freecode(&program);
  pcap_close(capture);
  free(text);
  return 0;
}
