"""Bytes to text."""

import codecs
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import BinaryIO

from catalog_gui.formats.limits import MB, SAMPLE_BYTES
from catalog_gui.sources.compression import decompressed

MARK = "\ufeff"
# Multi-byte code pages use the bytes from "@" up within a character, so only lower ones end a word.
WORD_BYTES = bytes(range(ord("@"), 256))
_BREAKS_TO_SPACES = b" " * ord("@") + WORD_BYTES
_CONTROLS_TO_SPACES = b" " * 32 + bytes(range(32, 256))
_FEW_WORDS = 4


def encoding_of(data: bytes) -> str:
    return _detect(data if b"\0" in data else _evidence(data))  # UTF-16 has no words of bytes to pick.


def _evidence(data: bytes) -> bytes:
    """The telling lines first, and no control byte: the library takes Hive's delimiter for binary.

    If few words aren't ASCII, those alone: the files of a series share them, which spares the call.
    """
    words = set(filterfalse(bytes.isascii, data.translate(_BREAKS_TO_SPACES).split()))
    pieces = sorted(words) if len(words) <= _FEW_WORDS else sorted(data.splitlines(), key=bytes.isascii)
    return b" ".join(pieces).translate(_CONTROLS_TO_SPACES)


@lru_cache(maxsize=16)
def _detect(evidence: bytes) -> str:
    import chardet

    found = chardet.detect(
        evidence, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, empty_input_encoding=None
    )
    return codecs.lookup(found["encoding"] or ("utf-8" if evidence else "ascii")).name


def decoder_for(encoding: str) -> codecs.IncrementalDecoder:
    """It writes a byte that the encoding lacks as `\\xNN`, so nothing is lost."""
    return codecs.getincrementaldecoder(encoding)("backslashreplace")


def text_chunks(file: BinaryIO, compression: str | None, encoding: str) -> Iterator[str]:
    """All of a file's text, a small piece first. After an ASCII sample, the first other bytes settle it."""
    if file.seekable():
        file.seek(0)
    stream = decompressed(file, compression)
    decoder = decoder_for(encoding)
    size = SAMPLE_BYTES
    while data := stream.read(size):
        if encoding == "ascii" and not data.isascii():
            data += stream.readline(MB)
            encoding = encoding_of(data.replace(b"\0", b""))
            decoder = decoder_for(encoding)
        text = decoder.decode(data)
        yield text.lstrip(MARK) if size == SAMPLE_BYTES else text
        size = MB
    yield decoder.decode(b"", final=True)
