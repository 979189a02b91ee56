// Decodes the input as DER against a small schema. What decodes is read, and
// encoded again.

#include "libtasn1.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const char kSchema[] =
    "Bench { 1 2 3 } DEFINITIONS IMPLICIT TAGS ::= BEGIN\n"
    "Record ::= SEQUENCE {\n"
    "  version [0] EXPLICIT INTEGER DEFAULT 0,\n"
    "  serial INTEGER,\n"
    "  kind OBJECT IDENTIFIER,\n"
    "  owner Name,\n"
    "  entries SEQUENCE OF Entry,\n"
    "  flags BIT STRING OPTIONAL,\n"
    "  period [1] Period OPTIONAL,\n"
    "  labels [2] SET OF Name OPTIONAL,\n"
    "  extra [3] EXPLICIT ANY OPTIONAL }\n"
    "Name ::= CHOICE { text UTF8String, mail IA5String, wide BMPString,\n"
    "  none NULL, number [5] ENUMERATED { one(1), two(2) } }\n"
    "Entry ::= SEQUENCE { key OBJECT IDENTIFIER,\n"
    "  critical BOOLEAN DEFAULT FALSE, value OCTET STRING }\n"
    "Period ::= SET { start UTCTime, finish GeneralizedTime OPTIONAL }\n"
    "END\n";

static const char* const kFields[] = {"version",
                                      "serial",
                                      "kind",
                                      "owner",
                                      "entries.?1.key",
                                      "entries.?1.critical",
                                      "entries.?LAST.value",
                                      "flags",
                                      "period.start",
                                      "labels.?1",
                                      "extra"};

static asn1_node definitions;

// The library parses a schema only from a file.
static void ParseSchema(void) {
  FILE* file = tmpfile();
  if (file == NULL || fputs(kSchema, file) < 0 || fflush(file) != 0) abort();
  char path[32];
  snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
  char error[ASN1_MAX_ERROR_DESCRIPTION_SIZE];
  if (asn1_parser2tree(path, &definitions, error) != ASN1_SUCCESS) abort();
  fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (definitions == NULL) ParseSchema();
  asn1_node record = NULL;
  if (asn1_create_element(definitions, "Bench.Record", &record) != ASN1_SUCCESS)
    abort();
  if (asn1_der_decoding(&record, data, (int)size, NULL) == ASN1_SUCCESS) {
    char buffer[512];
    for (size_t i = 0; i < sizeof(kFields) / sizeof(*kFields); ++i) {
      int length = sizeof(buffer);
      asn1_read_value(record, kFields[i], buffer, &length);
    }
    int length = sizeof(buffer);
    asn1_der_coding(record, "", buffer, &length, NULL);
  }
  asn1_delete_structure(&record);
  return 0;
}
