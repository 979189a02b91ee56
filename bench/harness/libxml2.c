// Parses the input as XML, validates it and writes it out. Reads no files.

#include <libxml/parser.h>
#include <stdint.h>

static void Ignore(void* context, const char* format, ...) {}

static xmlParserInputPtr LoadNothing(const char* url, const char* id,
                                     xmlParserCtxtPtr context) {
  return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  xmlSetGenericErrorFunc(NULL, Ignore);
  xmlSetExternalEntityLoader(LoadNothing);
  xmlDocPtr document =
      xmlReadMemory((const char*)data, (int)size, "input", NULL,
                    XML_PARSE_NONET | XML_PARSE_DTDVALID | XML_PARSE_NOENT);
  if (document == NULL) return 0;

  xmlChar* text = NULL;
  int length = 0;
  xmlDocDumpMemory(document, &text, &length);
  xmlFree(text);
  xmlFreeDoc(document);
  return 0;
}
