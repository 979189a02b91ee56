"""Binary inputs for the set `unpatched`: valid, and with many parts of each format."""

import struct

_RAW_SIDE = 24  # dcraw refuses images under 22 pixels.
_BYTE, _ASCII, _SHORT, _LONG, _RATIONAL, _UNDEFINED = 1, 2, 3, 4, 5, 7
_TIFF_FORMATS = {_BYTE: "B", _ASCII: "B", _SHORT: "H", _LONG: "I", _RATIONAL: "I", _UNDEFINED: "B"}

TiffFields = dict[int, tuple[int, bytes | list[int]]]  # By tag: the type and the values.


def _chunk(kind: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return struct.pack("<HI", kind, 6 + len(body)) + body


def _floats(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}f", *values)


def _words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}H", *values)


def _track(kind: int, *keys: bytes) -> bytes:
    """A key every ten frames, each with a tension."""
    return _chunk(kind, struct.pack("<H8xI", 0, len(keys)),
                  *(struct.pack("<IHf", 10 * i, 1, 0.5) + key for i, key in enumerate(keys)))


def _node(kind: int, number: int, name: bytes, parent: int, *parts: bytes) -> bytes:
    return _chunk(kind, _chunk(0xB030, _words(number)),
                  _chunk(0xB010, name, b"\0", _words(0, 0, parent)), *parts)


def _scene(objects: list[bytes], nodes: list[bytes]) -> bytes:
    version = struct.pack("<I", 3)
    return _chunk(0x4D4D, _chunk(0x0002, version),
                  _chunk(0x3D3D, _chunk(0x3D3E, version), _chunk(0x0100, _floats(1)), *objects),
                  _chunk(0xB000, _chunk(0xB00A, _words(5), b"scene\0", struct.pack("<I", 20)),
                         _chunk(0xB008, struct.pack("<II", 0, 20)), *nodes))


def scenes_3ds() -> dict[str, bytes]:
    """An animated mesh with a material; and a stage with a camera, a light and fog."""
    root, color, percent = 0xFFFF, _chunk(0x0011, b"\xc0\x40\x20"), _chunk(0x0030, _words(50))
    white = _chunk(0x0010, _floats(1, 1, 1))
    path = _track(0xB020, _floats(0, 0, 0), _floats(1, 2, 3), _floats(2, 0, 1))
    material = _chunk(0xAFFF, _chunk(0xA000, b"red\0"), _chunk(0xA020, color),
                      _chunk(0xA040, percent),
                      _chunk(0xA200, percent, _chunk(0xA300, b"map.png\0")))
    faces = _chunk(0x4120, _words(2, 0, 1, 2, 7, 0, 2, 3, 7),
                   _chunk(0x4130, b"red\0", _words(2, 0, 1)),
                   _chunk(0x4150, struct.pack("<II", 1, 1)))
    mesh = _chunk(0x4000, b"quad\0", _chunk(
        0x4100, _chunk(0x4110, _words(4), _floats(0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 1)),
        _chunk(0x4111, _words(4, 0, 0, 0, 0)),
        _chunk(0x4140, _words(4), _floats(0, 0, 1, 0, 1, 1, 0, 1)),
        _chunk(0x4160, _floats(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)), faces))
    mesh_nodes = [
        _node(0xB002, 0, b"quad", root, _chunk(0xB013, _floats(0, 0, 0)), path,
              _track(0xB021, _floats(0, 0, 0, 1), _floats(1.5, 0, 1, 0)),
              _track(0xB022, _floats(1, 1, 1)), _track(0xB029, b"")),
        _node(0xB002, 1, b"$$$DUMMY", 0, _chunk(0xB011, b"child\0"), _track(0xB026, b"quad\0"))]
    layout = _chunk(0x7001, _words(0, 0, 0, 0, 0, 0, 0), _chunk(0x7020, _words(0, 0, 64, 48)),
                    _chunk(0x7012, _words(0, 0, 0, 0, 64, 48, 1), _floats(1, 0, 0, 0, 0, 0),
                           b"eye".ljust(11, b"\0")))
    stage = [
        layout, _chunk(0x2100, white), _chunk(0x1200, white), _chunk(0x1100, b"sky.png\0"),
        _chunk(0x2200, _floats(0, 0, 100, 1), white),
        _chunk(0x4000, b"eye\0", _chunk(0x4700, _floats(0, -5, 1, 0, 0, 0, 0, 35),
                                        _chunk(0x4720, _floats(1, 100)))),
        _chunk(0x4000, b"lamp\0", _chunk(0x4600, _floats(2, 2, 5), white,
                                         _chunk(0x4610, _floats(0, 0, 0, 30, 45), _chunk(0x4630))))]
    stage_nodes = [
        _node(0xB003, 0, b"eye", root, path, _track(0xB023, _floats(45), _floats(60))),
        _node(0xB004, 1, b"eye", root, _track(0xB020, _floats(0, 0, 0))),
        _node(0xB007, 2, b"lamp", 0, _track(0xB025, _floats(1, 1, 1)), _track(0xB027, _floats(30)))]
    return {"mesh.3ds": _scene([material, mesh], mesh_nodes),
            "stage.3ds": _scene(stage, stage_nodes)}


def _directory(order: str, offset: int, fields: TiffFields) -> bytes:
    """A TIFF directory that will stand at `offset`, followed by its longer values."""
    table, rest = struct.pack(order + "H", len(fields)), b""
    for tag, (kind, values) in sorted(fields.items()):
        value = struct.pack(f"{order}{len(values)}{_TIFF_FORMATS[kind]}", *values)
        if len(value) > 4:
            place = offset + 6 + 12 * len(fields) + len(rest)
            value, rest = struct.pack(order + "I", place), rest + value
        count = len(values) // 2 if kind == _RATIONAL else len(values)
        table += struct.pack(order + "HHI4s", tag, kind, count, value)
    return table + bytes(4) + rest


def _raw_tiff(order: str, make: bytes, bits: int, compression: int, strip: bytes,
              extra: TiffFields, maker_note: TiffFields) -> bytes:
    """The header, the EXIF directory, the image's directory, and its one strip."""
    def exif(note: bytes) -> bytes:
        return _directory(order, 8, {33434: (_RATIONAL, [1, 60]), 34855: (_SHORT, [200]),
                                     37500: (_UNDEFINED, note)})

    def image(offset: int, strip_offset: int) -> bytes:
        return _directory(order, offset, {
            256: (_SHORT, [_RAW_SIDE]), 257: (_SHORT, [_RAW_SIDE]), 258: (_SHORT, [bits]),
            259: (_SHORT, [compression]), 262: (_SHORT, [32803]), 271: (_ASCII, make + b"\0"),
            272: (_ASCII, b"Model 1\0"), 273: (_LONG, [strip_offset]), 277: (_SHORT, [1]),
            279: (_LONG, [len(strip)]), 306: (_ASCII, b"2001:02:03 04:05:06\0"),
            33421: (_SHORT, [2, 2]), 33422: (_BYTE, [0, 1, 1, 2]), 34665: (_LONG, [8]), **extra})

    head = exif(_directory(order, 8 + len(exif(b"")), maker_note))
    start = 8 + len(head)
    return ((b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, start) + head
            + image(start, start + len(image(start, 0))) + strip)


def _lossless_jpeg() -> bytes:
    """Two components of 12 bits. The code 0 stands for no difference, so the image is flat."""
    segments = [(0xC4, b"\0" + bytes([1, 1] + [0] * 14 + [0, 1])),
                (0xC3, struct.pack(">BHHB", 12, _RAW_SIDE, _RAW_SIDE // 2, 2)
                 + b"\x01\x11\0\x02\x11\0"),
                (0xDA, b"\x02\x01\0\x02\0\x01\0\0")]
    return b"\xff\xd8" + b"".join(
        struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body
        for marker, body in segments) + bytes(_RAW_SIDE * _RAW_SIDE // 8) + b"\xff\xd9"


def raw_photos() -> dict[str, bytes]:
    pixels = bytes(i * 7 % 256 for i in range(_RAW_SIDE * _RAW_SIDE))
    dng: TiffFields = {
        50706: (_BYTE, [1, 4, 0, 0]), 50712: (_SHORT, [0, 100, 400, 900]),
        50713: (_SHORT, [2, 2]), 50714: (_SHORT, [1, 2, 2, 1]), 50717: (_SHORT, [900]),
        50728: (_RATIONAL, [1, 2, 1, 1, 2, 3]), 50829: (_SHORT, [0, 0, _RAW_SIDE, _RAW_SIDE])}
    note: TiffFields = {2: (_SHORT, [0, 200]), 12: (_RATIONAL, [2, 1, 3, 2, 1, 1, 1, 1])}
    return {"plain.dng": _raw_tiff("<", b"Maker", 8, 1, pixels, dng, note),
            "packed.nef": _raw_tiff(">", b"NIKON", 12, 1, pixels + pixels[:len(pixels) // 2], {},
                                    note),
            "lossless.cr2": _raw_tiff("<", b"Canon", 12, 7, _lossless_jpeg(), {},
                                      {1: (_SHORT, [4, 0, 1]), 8: (_LONG, [1001])})}


def canvases() -> dict[str, bytes]:
    """Two frames in libcaca's own format; and text with escape sequences, in two encodings."""
    frames = [(3, 2, "ab\u2591def"), (2, 1, "gh")]
    control = b"".join(struct.pack(">8I", width, height, 40, 0x01800500, 0, 0, 1, 0)
                       for width, height, _ in frames)
    cells = b"".join(struct.pack(">II", ord(cell), 0x01800500)
                     for _, _, text in frames for cell in text)
    header = struct.pack(">IIHIH", 16 + len(control), len(cells), 1, len(frames), 0)
    return {
        "frames.caca": b"\xca\xcaCV" + header + control + cells,
        "art.ans": (b"\x1b[2J\x1b[3;4H\x1b[1;31;44m\xdb\xb0 art\x1b[0m\r\n\x1b[s\x1b[2A\x1b[5C"
                    b"\tx\x1b[1B\x1b[2D\x1b[K\x1b[u\x1b[7G\x1b[2P\x1b[3X\x1b[2d\x1b[?25hend\n"),
        "wide.txt": "\x1b]0;title\a\x1b[4;92m\u6f22\u5b57 \u00e9\x1b[39m\b\n\fnext\n".encode()}
