"""Small valid inputs for the set `containers`."""

import io
import struct
import zipfile


def _zip(method: int, members: dict[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, content in members.items():
            writer.writestr(zipfile.ZipInfo(name), content, method)
    return archive.getvalue()


def zip_archives() -> dict[str, bytes]:
    return {"stored.zip": _zip(zipfile.ZIP_STORED, {"a.txt": b"first", "d/b.txt": b"second"}),
            "deflated.zip": _zip(zipfile.ZIP_DEFLATED, {"a.txt": b"again and " * 6})}


def _crc(data: bytes, polynomial: int, bits: int) -> bytes:
    crc = 0
    for byte in data:
        crc ^= byte << (bits - 8)
        for _ in range(8):
            crc = (crc << 1 ^ (polynomial if crc >> (bits - 1) else 0)) & ((1 << bits) - 1)
    return crc.to_bytes(bits // 8, "big")


def _flac(subframes: list[bytes], *blocks: tuple[int, bytes]) -> bytes:
    """One frame of 16 samples of 8 bits, with a channel for each subframe."""
    layout = 44100 << 44 | (len(subframes) - 1) << 41 | 7 << 36 | 16
    metadata = [(0, struct.pack(">HH6xQ16x", 16, 16, layout)), *blocks]
    header = bytes([0xFF, 0xF8, 0x69, (len(subframes) - 1) << 4 | 0x02, 0, 15])
    frame = header + _crc(header, 0x07, 8) + b"".join(subframes)
    return b"fLaC" + b"".join(
        struct.pack(">I", (i == len(metadata) - 1) << 31 | kind << 24 | len(body)) + body
        for i, (kind, body) in enumerate(metadata)) + frame + _crc(frame, 0x8005, 16)


def flac_streams() -> dict[str, bytes]:
    constant, verbatim = b"\x00\x05", b"\x02" + bytes(range(16))
    comment = struct.pack("<I1sII7s", 1, b"v", 1, 7, b"TITLE=a")
    return {"mono.flac": _flac([verbatim]),
            "stereo.flac": _flac([constant, verbatim], (4, comment))}


def _der(tag: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return bytes([tag, *([0x81] if len(body) > 127 else []), len(body)]) + body


def der_records() -> dict[str, bytes]:
    """Of the schema in harness/libtasn1.c."""
    def record(owner: bytes, *rest: bytes) -> bytes:
        return _der(0x30, _der(0x02, b"\x07"), _der(0x06, b"\x2a\x03\x04"), owner, *rest)

    entry = _der(0x30, _der(0x06, b"\x55\x04"), _der(0x04, b"value" * 26))
    return {"short.der": record(_der(0x0C, b"name"), _der(0x30)),
            "long.der": record(_der(0x16, b"a@b"), _der(0x30, entry), _der(0x03, b"\x00\xa5"))}


def _with_sum(data: bytes, position: int, pseudo_header: bytes = b"") -> bytes:
    """`data` has an even size, and two zeros at `position`."""
    total = int.from_bytes(pseudo_header + data, "big") % 0xFFFF
    return data[:position] + struct.pack(">H", 0xFFFF - total) + data[position + 2:]


def ip_packets() -> dict[str, bytes]:
    addresses = bytes((10, 0, 0, 2, 10, 0, 0, 1))

    def packet(protocol: int, body: bytes, position: int) -> bytes:
        pseudo_header = addresses + struct.pack(">HH", protocol, len(body)) if protocol > 1 else b""
        header = struct.pack(">BBHHHBBH", 0x45, 0, 20 + len(body), 1, 0, 64, protocol, 0)
        return _with_sum(header + addresses, 10) + _with_sum(body, position, pseudo_header)

    return {"ping": packet(1, struct.pack(">BBHHH", 8, 0, 0, 1, 1) + b"are you there?", 2),
            "echo": packet(17, struct.pack(">HHHH", 5000, 7, 18, 0) + b"say it too", 6),
            "syn": packet(6, struct.pack(">HHIIBBHHHBBH", 5000, 80, 1, 0, 0x60, 2, 512, 0, 0,
                                         2, 4, 536), 16)}
