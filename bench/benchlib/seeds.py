"""Seed inputs: the text files of bench/seeds, and binary ones made here."""

import struct
import zlib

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
        "zydis": {
            # The mode byte; push rbp; mov rbp, rsp; lea eax, [rdi+rsi]; pop rbp; ret
            "function64": bytes.fromhex("00 55 4889e5 8d0437 5d c3"),
            # The mode byte; mov ecx, 10; add eax, [ebx]; dec ecx; jnz -5; ret
            "loop32": bytes.fromhex("05 b90a000000 0303 49 75fb c3"),
        },
    }.get(library, {})


def write_seeds(workspace: Workspace, library: str) -> None:
    """Brings the library's seed directory up to date, touching only what differs."""
    seeds = _generated(library)
    seeds.update({file.name: file.read_bytes() for file in BENCH.glob(f"seeds/{library}/*")})
    directory = workspace.seeds(library)
    directory.mkdir(parents=True, exist_ok=True)
    for file in directory.iterdir():
        if seeds.get(file.name) != file.read_bytes():
            file.unlink()
    for name, content in seeds.items():
        if not (directory / name).exists():
            (directory / name).write_bytes(content)
