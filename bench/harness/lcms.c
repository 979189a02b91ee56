// Reads the input as a colour profile and converts one pixel from it to sRGB.

#include <stdint.h>

#include "lcms2.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  cmsHPROFILE from = cmsOpenProfileFromMem(data, size);
  if (from == NULL) return 0;
  for (int i = 0; i < cmsGetTagCount(from); ++i) {
    cmsReadTag(from, cmsGetTagSignature(from, i));
  }

  cmsHPROFILE to = cmsCreate_sRGBProfile();
  cmsHTRANSFORM transform = cmsCreateTransform(
      from, cmsFormatterForColorspaceOfProfile(from, 2, FALSE), to, TYPE_RGB_8,
      cmsGetHeaderRenderingIntent(from) % 4, cmsFLAGS_NOOPTIMIZE);
  if (transform != NULL) {
    const uint16_t pixel[cmsMAXCHANNELS] = {1000, 20000, 40000};
    uint8_t rgb[3];
    cmsDoTransform(transform, pixel, rgb, 1);
    cmsDeleteTransform(transform);
  }
  cmsCloseProfile(to);
  cmsCloseProfile(from);
  return 0;
}
