ARG parent_image
FROM $parent_image

# Put the archive beside this file. It links on any image with glibc 2.28 or later.
COPY libcerebro_engine.a /usr/lib/libcerebro_engine.a
