/* Gathers the target's variables, so that run.c can put them back. */
SECTIONS {
  .box_data : { box_data_begin = .; *boxed.o(.data) box_data_end = .; }
} INSERT AFTER .data;

SECTIONS {
  .box_bss : { box_bss_begin = .; *boxed.o(.bss COMMON) box_bss_end = .; }
} INSERT AFTER .bss;
