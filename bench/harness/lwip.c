// Hands one IPv4 packet to lwIP, which answers into nothing. It has no socket.

#include <stddef.h>
#include <stdint.h>

#include "box/box.h"
#include "lwip/init.h"
#include "lwip/ip.h"
#include "lwip/tcp.h"
#include "lwip/udp.h"

enum { kEchoPort = 7, kWebPort = 80 };

u32_t sys_now(void) { return 0; }

static err_t Drop(struct netif* link, struct pbuf* packet,
                  const ip4_addr_t* to) {
  return ERR_OK;
}

static err_t SetUp(struct netif* link) {
  link->output = Drop;
  link->mtu = 128;
  link->flags = NETIF_FLAG_LINK_UP | NETIF_FLAG_BROADCAST | NETIF_FLAG_IGMP;
  return ERR_OK;
}

static void Echo(void* context, struct udp_pcb* port, struct pbuf* packet,
                 const ip_addr_t* from, u16_t from_port) {
  udp_sendto(port, packet, from, from_port);
  pbuf_free(packet);
}

static void Receive(const uint8_t* data, size_t size) {
  static struct netif link;
  const ip4_addr_t address = {PP_HTONL(0x0A000001)};
  const ip4_addr_t mask = {PP_HTONL(0xFFFFFF00)};
  lwip_init();
  netif_set_up(netif_add(&link, &address, &mask, NULL, NULL, SetUp, ip_input));
  netif_set_default(&link);

  struct udp_pcb* echo = udp_new();
  udp_bind(echo, IP_ADDR_ANY, kEchoPort);
  udp_recv(echo, Echo, NULL);
  struct tcp_pcb* web = tcp_new();
  tcp_bind(web, IP_ADDR_ANY, kWebPort);
  tcp_listen(web);

  struct pbuf* packet = pbuf_alloc(PBUF_LINK, (u16_t)size, PBUF_RAM);
  if (packet == NULL || pbuf_take(packet, data, (u16_t)size) != ERR_OK) return;
  ip_input(packet, &link);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  BoxRun(Receive, data, size);
  return 0;
}
