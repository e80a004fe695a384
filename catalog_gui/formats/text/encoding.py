"""Bytes to text, as a browser does it for a local file: Unicode if it is that, else chardetng's guess."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple

from catalog_gui.formats.limits import MB, SAMPLE_BYTES
from catalog_gui.formats.treatment import Treatment, report
from catalog_gui.model.doubt import Choice, Doubt
from catalog_gui.sources.compression import decompressed

MARK = "\ufeff"
ASCII = "ascii"  # It settles nothing about the bytes that follow.
_ESCAPE = b"\x1b"  # ISO-2022-JP writes Japanese in ASCII's bytes, after this one.
_COUNTED = "catalog-gui-backslashreplace"

# chardetng takes a country's domain as a hint. A guess that a hint overturns is a toss-up.
_WEST = b"uk"
_WESTERN = "cp1252"
_TELLING_CHARACTERS = 6  # So many different ones that only the guess explains are no accident.
# How the letters of its neighbours look in Windows-1252, with a hint that would bring them out.
_NEIGHBOURS = {b"tr": "[ýÝ]", b"lt": "[ðþÐÞ]", b"cz": r"[^\W\d][¹³¿¾ùì][a-z]|[a-z]ñ(?![aeiouáéíóú])"}
_OTHER_SCRIPT = "[\u0370-\u1dff\u2e80-\uffef]"
_IN_A_WORD = re.compile(rb"[A-Za-z\x80-\xff][\x80-\xff]|[\x80-\xff](?!(?:m|k|bn)\b)[A-Za-z]").search


class Encoding(NamedTuple):
    name: str  # Of one of Python's codecs.
    rival: str | None = None  # Where it is a toss-up.

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        if self.rival is None:
            return ()
        yes, no = (
            Choice.of(f"The text is read as {name}.", encoding=name) for name in (self.name, self.rival)
        )
        asks = (
            f"Do the letters of {{files}} look right? They are read as {self.name}, and may be {self.rival}."
        )
        return (Doubt("encoding", asks, yes, no),)


def encoding_of(data: bytes, *, whole: bool = True) -> Encoding:
    """`data` starts a file, and is all of it if `whole`."""
    unicode = json.detect_encoding(data)  # By a byte-order mark, or by the zeros of UTF-16 and UTF-32.
    return guessed_encoding(data, whole=whole) if unicode == "utf-8" else Encoding(unicode)


def guessed_encoding(data: bytes, *, whole: bool) -> Encoding:
    if data.isascii() and _ESCAPE not in data:
        return Encoding(ASCII)
    if _is_utf_8(data):
        return Encoding("utf-8")
    import webencodings
    from chardetng_py import EncodingDetector

    detector = EncodingDetector()
    detector.feed(data, last=whole)

    def guess(country: bytes | None) -> str:
        label = detector.guess(tld=country, allow_utf8=True)
        known = webencodings.lookup(label)
        return (known.codec_info if known else codecs.lookup(label)).name

    return _weighed(data, guess)


def _weighed(data: bytes, guess: Callable[[bytes | None], str]) -> Encoding:
    """Finds the toss-ups. Those that hang on one or two characters go to the commonest code page."""
    free, western = guess(None), guess(_WEST)
    text, western_text = data.decode(free, "replace"), data.decode(western, "replace")
    if 0 < len(set(re.findall(_OTHER_SCRIPT, western_text))) < _TELLING_CHARACTERS:
        is_damage = re.search(f"[a-z]{_OTHER_SCRIPT}|{_OTHER_SCRIPT}[a-z]", western_text)
        return Encoding(_WESTERN, free) if is_damage else Encoding(free, _WESTERN)
    if free == western:
        rivals = (
            guess(hint) for hint, sign in _NEIGHBOURS.items() if free == _WESTERN and re.search(sign, text)
        )
        return Encoding(free, next((name for name in rivals if name != free), None))
    telling = set(text) - set(western_text)
    if not telling or not _IN_A_WORD(data):  # A pound sign before a figure, or in £m, is no Polish letter.
        return Encoding(western)
    if len(telling) == 1 or re.search(_OTHER_SCRIPT, text):
        return Encoding(western, free)
    return Encoding(free, western if len(telling) < _TELLING_CHARACTERS else None)


def _is_utf_8(data: bytes) -> bool:
    """Asked first, as chardetng takes twenty times as long to say so, and one damaged byte puts it off."""
    text = data.decode(errors="ignore")
    kept = len(text.encode())
    return kept - len(text) > 2 * (len(data) - kept)


def decoded(data: bytes) -> str:
    return data.decode(encoding_of(data).name, "backslashreplace").lstrip(MARK)


def decoder_for(encoding: str) -> codecs.IncrementalDecoder:
    """It writes a byte that the encoding lacks as `\\xNN`, so nothing is lost."""
    return codecs.getincrementaldecoder(encoding)(_COUNTED)


def _escaped(error: UnicodeError) -> tuple[str | bytes, int]:
    report(Treatment.UNDECODABLE)
    return codecs.backslashreplace_errors(error)


codecs.register_error(_COUNTED, _escaped)


def text_chunks(file: BinaryIO, compression: str | None, encoding: str) -> Iterator[str]:
    """All of a file's text, a small piece first. After an ASCII sample, the first other bytes settle it."""
    if file.seekable():
        file.seek(0)
    stream = decompressed(file, compression)
    decoder = decoder_for(encoding)
    size = SAMPLE_BYTES
    while data := stream.read(size):
        if encoding == ASCII and not data.isascii():
            data += stream.read(MB)
            encoding, rival = guessed_encoding(data, whole=False)
            report(Treatment.GUESSED_ENCODING, bool(rival), mark=encoding)
            decoder = decoder_for(encoding)
        text = decoder.decode(data)
        yield text.lstrip(MARK) if size == SAMPLE_BYTES else text
        size = MB
    yield decoder.decode(b"", final=True)
