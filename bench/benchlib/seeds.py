"""Seed inputs: the text files of bench/seeds, and binary ones made here."""

import struct
import zlib

from . import container_seeds, unpatched_seeds
from .libraries import Library
from .workspace import BENCH, Workspace

_SIDE = 4  # Of every image, in pixels.
_PIXELS = _SIDE * _SIDE


def _gradient(size: int) -> bytes:
    return bytes(i * 17 % 256 for i in range(size))


def _png(color_type: int, row: bytes, *extra: tuple[bytes, bytes]) -> bytes:
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", _SIDE, _SIDE, 8, color_type, 0, 0, 0)), *extra,
              (b"IDAT", zlib.compress((b"\0" + row) * _SIDE)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks)


def _bmp() -> bytes:
    pixels = _gradient(3 * _PIXELS)
    info = struct.pack("<IiiHHIIiiII", 40, _SIDE, _SIDE, 1, 24, 0, len(pixels), 0, 0, 0, 0)
    start = 14 + len(info)
    return b"BM" + struct.pack("<III", start + len(pixels), 0, start) + info + pixels


def _gif() -> bytes:
    # With 128 colours an LZW code is one byte, so the pixels can stand uncompressed.
    clear, end = 128, 129
    codes = bytes([clear, *(i % 4 for i in range(_PIXELS)), end])
    return (b"GIF89a" + struct.pack("<HHBBB", _SIDE, _SIDE, 0x81, 0, 0) + _gradient(12)
            + b"," + struct.pack("<HHHHB", 0, 0, _SIDE, _SIDE, 0)
            + bytes([7, len(codes)]) + codes + b"\0;")


def _jpeg() -> bytes:
    """One flat grey block; each Huffman table holds a single one-bit code."""
    table = bytes([1] + [0] * 15 + [0])
    segments = [(0xDB, b"\0" + bytes([8] * 64)),
                (0xC0, struct.pack(">BHHB", 8, _SIDE, _SIDE, 1) + b"\x01\x11\x00"),
                (0xC4, b"\x00" + table), (0xC4, b"\x10" + table),
                (0xDA, b"\x01\x01\x00\x00\x3f\x00")]
    return b"\xff\xd8" + b"".join(
        struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body
        for marker, body in segments) + b"\x3f\xff\xd9"


def _tiff(samples: int, photometric: int) -> bytes:
    """One uncompressed strip; each field is one short."""
    pixels = _gradient(samples * _PIXELS)
    fields = {256: _SIDE, 257: _SIDE, 258: 8, 259: 1, 262: photometric, 273: 8, 277: samples,
              278: _SIDE, 279: len(pixels)}
    return (struct.pack("<2sHI", b"II", 42, 8 + len(pixels)) + pixels
            + struct.pack("<H", len(fields))
            + b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in fields.items())
            + bytes(4))


def _icc(space: bytes, tags: dict[bytes, bytes]) -> bytes:
    """A display profile of version 2."""
    offset = 132 + 12 * len(tags)
    table = b""
    for name, body in tags.items():
        table += struct.pack(">4sII", name, offset, len(body))
        offset += len(body)
    header = struct.pack(">I4xI4s4s4s12x4s", offset, 0x02100000, b"mntr", space, b"XYZ ", b"acsp")
    return header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + b"".join(tags.values())


def _icc_profiles() -> dict[str, bytes]:
    def xyz(*values: float) -> bytes:
        return struct.pack(">4s4x3i", b"XYZ ", *(round(value * 65536) for value in values))

    gamma = struct.pack(">4s4xIH2x", b"curv", 1, 563)
    white = {b"wtpt": xyz(0.96, 1, 0.82)}
    return {"grey.icc": _icc(b"GRAY", {**white, b"kTRC": gamma}),
            "rgb.icc": _icc(b"RGB ", {**white, b"rXYZ": xyz(0.44, 0.22, 0.01),
                                      b"gXYZ": xyz(0.39, 0.72, 0.1), b"bXYZ": xyz(0.14, 0.06, 0.71),
                                      b"rTRC": gamma, b"gTRC": gamma, b"bTRC": gamma})}


def _exif(order: str) -> bytes:
    """A maker's name, an orientation and a resolution."""
    fields = [(0x10F, 2, 4, b"Any\0"), (0x112, 3, 1, struct.pack(order + "H2x", 1)),
              (0x11A, 5, 1, struct.pack(order + "I", 50))]
    return (b"Exif\0\0" + (b"II" if order == "<" else b"MM") + struct.pack(order + "HIH", 42, 8, 3)
            + b"".join(struct.pack(order + "HHI4s", *field) for field in fields)
            + struct.pack(order + "III", 0, 72, 1))


def _zstd(kind: int, size: int, body: bytes) -> bytes:
    """A frame of one block, with a window of 1 KiB."""
    return b"\x28\xb5\x2f\xfd\0\0" + (size << 3 | kind << 1 | 1).to_bytes(3, "little") + body


def _generated(library: str) -> dict[str, bytes]:
    rgb = _png(2, _gradient(3 * _SIDE))
    return {
        "libpng": {
            "rgb.png": rgb,
            "grey.png": _png(0, _gradient(_SIDE), (b"tEXt", b"Title\0Grey")),
            "palette.png": _png(3, bytes(range(_SIDE)), (b"PLTE", _gradient(3 * _SIDE))),
        },
        "stb_image": {"rgb.png": rgb, "rgb.bmp": _bmp(), "palette.gif": _gif(),
                      "grey.jpg": _jpeg()},
        "libjpeg": {"grey.jpg": _jpeg()},
        "lcms": _icc_profiles(),
        "libtiff": {"grey.tif": _tiff(1, 1), "rgb.tif": _tiff(3, 2)},
        "libzip": container_seeds.zip_archives(),
        "lwip": container_seeds.ip_packets(),
        "flac": container_seeds.flac_streams(),
        "libtasn1": container_seeds.der_records(),
        "lib3ds": unpatched_seeds.scenes_3ds(),
        "dcraw": unpatched_seeds.raw_photos(),
        "libcaca": unpatched_seeds.canvases(),
        "libexif": {"little.exif": _exif("<"), "big.exif": _exif(">")},
        # Stored; one byte repeated; literals and no sequence.
        "libzstd": {"raw.zst": _zstd(0, 5, b"hello"), "run.zst": _zstd(1, 40, b"a"),
                    "literals.zst": _zstd(2, 7, b"\x28hello\0")},
        "zydis": {
            # The mode byte; push rbp; mov rbp, rsp; lea eax, [rdi+rsi]; pop rbp; ret
            "function64": bytes.fromhex("00 55 4889e5 8d0437 5d c3"),
            # The mode byte; mov ecx, 10; add eax, [ebx]; dec ecx; jnz -5; ret
            "loop32": bytes.fromhex("05 b90a000000 0303 49 75fb c3"),
        },
    }.get(library, {})


def write_seeds(workspace: Workspace, library: Library) -> None:
    """Brings the library's seed directory up to date, touching only what differs."""
    name = library.variant_of or library.name
    seeds = _generated(name)
    seeds.update({file.name: file.read_bytes() for file in BENCH.glob(f"seeds/{name}/*")})
    directory = workspace.seeds(library.name)
    directory.mkdir(parents=True, exist_ok=True)
    for file in directory.iterdir():
        if seeds.get(file.name) != file.read_bytes():
            file.unlink()
    for name, content in seeds.items():
        if not (directory / name).exists():
            (directory / name).write_bytes(content)
