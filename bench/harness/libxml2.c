// Parses the input as XML, validates it and writes it out. Reads no files.
// With ALL_PARSERS it goes through the push parser, the reader and the HTML
// parser too, and the tree is copied; the last byte picks options.

#include <libxml/HTMLparser.h>
#include <libxml/parser.h>
#include <libxml/xmlreader.h>
#include <stdint.h>

static void Ignore(void* context, const char* format, ...) {}

static xmlParserInputPtr LoadNothing(const char* url, const char* id,
                                     xmlParserCtxtPtr context) {
  return NULL;
}

#ifdef ALL_PARSERS
static void Push(const char* text, int size, int options) {
  enum { kChunk = 100 };
  xmlParserCtxtPtr context =
      xmlCreatePushParserCtxt(NULL, NULL, NULL, 0, "input");
  if (context == NULL) return;
  xmlCtxtUseOptions(context, options);
  for (int at = 0; at < size; at += kChunk)
    xmlParseChunk(context, text + at, size - at < kChunk ? size - at : kChunk,
                  0);
  xmlParseChunk(context, NULL, 0, 1);
  xmlFreeDoc(context->myDoc);
  xmlFreeParserCtxt(context);
}

static void Read(const char* text, int size, int options) {
  xmlTextReaderPtr reader =
      xmlReaderForMemory(text, size, "input", NULL, options);
  if (reader == NULL) return;
  while (xmlTextReaderRead(reader) == 1) {
    while (xmlTextReaderMoveToNextAttribute(reader) == 1)
      xmlTextReaderConstValue(reader);
  }
  xmlFreeTextReader(reader);
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  xmlSetGenericErrorFunc(NULL, Ignore);
  xmlSetExternalEntityLoader(LoadNothing);
  int options = XML_PARSE_NONET | XML_PARSE_DTDVALID | XML_PARSE_NOENT;
#ifdef ALL_PARSERS
  if (size == 0) return 0;
  const int toggles[] = {XML_PARSE_NOENT,    XML_PARSE_RECOVER,
                         XML_PARSE_SAX1,     XML_PARSE_DTDATTR,
                         XML_PARSE_DTDVALID, XML_PARSE_NODICT};
  --size;
  for (int bit = 0; bit < 6; ++bit)
    options ^= (data[size] >> bit & 1) * toggles[bit];
  Push((const char*)data, (int)size, options);
  Read((const char*)data, (int)size, options);
  xmlFreeDoc(htmlReadMemory((const char*)data, (int)size, "input", NULL,
                            HTML_PARSE_NONET));
#endif
  xmlDocPtr document =
      xmlReadMemory((const char*)data, (int)size, "input", NULL, options);
  if (document == NULL) return 0;

#ifdef ALL_PARSERS
  xmlFreeDoc(xmlCopyDoc(document, 1));
#endif
  xmlChar* text = NULL;
  int length = 0;
  xmlDocDumpMemory(document, &text, &length);
  xmlFree(text);
  xmlFreeDoc(document);
  return 0;
}
