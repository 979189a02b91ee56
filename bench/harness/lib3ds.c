// Loads a 3D Studio scene, evaluates two frames, and computes the normals.

#include <lib3ds/file.h>
#include <lib3ds/mesh.h>
#include <stdlib.h>

#include "box/box.h"

static void Load(const uint8_t* data, size_t size) {
  Lib3dsFile* file = lib3ds_file_load("input");
  if (file == NULL) return;
  lib3ds_file_eval(file, 0.0F);
  lib3ds_file_eval(file, 7.5F);
  for (Lib3dsMesh* mesh = file->meshes; mesh != NULL; mesh = mesh->next) {
    BoxSpend(mesh->faces * (mesh->faces / 16));  // The time may be quadratic.
    Lib3dsVector* normals = calloc(mesh->faces, 3 * sizeof(Lib3dsVector));
    lib3ds_mesh_calculate_normals(mesh, normals);
    free(normals);
  }
  lib3ds_file_free(file);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  BoxRun(Load, data, size);
  return 0;
}
