"""Bytes to text, as a browser does it for a local file: Unicode if it is that, else chardetng's guess."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO, NamedTuple

from catalog_gui.formats.limits import MB, SAMPLE_BYTES
from catalog_gui.formats.treatment import Treatment, report
from catalog_gui.model.doubt import Choice, Doubt
from catalog_gui.sources.compression import decompressed

MARK = "\ufeff"
ASCII = "ascii"  # It settles nothing about the bytes that follow.
_ESCAPE = b"\x1b"  # ISO-2022-JP writes Japanese in ASCII's bytes, after this one.
_COUNTED = "catalog-gui-backslashreplace"

COMMONEST = "cp1252"
_TELLING_CHARACTERS = 5  # So many different ones are no accident.
# How letters of its neighbours look in it: Turkish ı, Baltic š and ž, and Polish ą, ł, ż and ń.
_LOOKS_LIKE = {"cp1254": "[ýÝ]", "cp1257": "[ðþÐÞ]", "cp1250": r"[^\W\d][¹³¿¾ùì][a-z]|[a-z]ñ(?![aeiouáéíóú])"}
_NOT_LATIN = re.compile("[\u0370-\u1dff\u2e80-\uffef]").search
_A_WORD_OF_ANOTHER_SCRIPT = re.compile(r"[^\0-\x7f]{4}").search
_WITHIN_A_LATIN_WORD = re.compile(r"[a-z][^\0-\x7f]{1,3}[a-z]").search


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
    label = detector.guess(tld=None, allow_utf8=True)
    known = webencodings.lookup(label)
    return _with_its_doubt((known.codec_info if known else codecs.lookup(label)).name, data)


def _with_its_doubt(guess: str, data: bytes) -> Encoding:
    """A guess that hangs on a few characters is a question.

    Until the answer, one odd character, or a few of another script, are taken for Western text or damage.
    """
    text = data.decode(guess, "replace")
    if guess == COMMONEST:
        return Encoding(
            guess, next((name for name, sign in _LOOKS_LIKE.items() if re.search(sign, text)), None)
        )
    telling = set(data.decode(COMMONEST, "replace")) - set(text) - {"£"}  # Prices are no Polish Ł.
    if _NOT_LATIN(text) and not _A_WORD_OF_ANOTHER_SCRIPT(text) and _WITHIN_A_LATIN_WORD(text):
        return Encoding(COMMONEST, guess)  # Damaged apostrophes and accents.
    if len(telling) >= _TELLING_CHARACTERS or data.isascii():
        return Encoding(guess)
    if len(telling) <= 1 or _NOT_LATIN(text):
        return Encoding(COMMONEST, guess if telling else None)
    return Encoding(guess, COMMONEST)


def _is_utf_8(data: bytes) -> bool:
    """Asked first, as chardetng takes twenty times as long to say so, and one damaged byte puts it off."""
    with suppress(UnicodeDecodeError):
        return len(data.decode()) < len(data)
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
    return (text for text, _ in text_and_utf8_chunks(file, compression, encoding))


def text_and_utf8_chunks(
    file: BinaryIO, compression: str | None, encoding: str
) -> Iterator[tuple[str, bytes | None]]:
    """Each piece also in UTF-8, where the file has it so. Encoding it again is a tenth of reading rows."""
    if file.seekable():
        file.seek(0)
    stream = file if isinstance(file, BytesIO) and not compression else decompressed(file, compression)
    decoder = decoder_for(encoding)
    size = SAMPLE_BYTES
    while data := stream.read(size):
        if encoding == ASCII and not data.isascii():
            data += stream.read(MB)
            encoding, rival = guessed_encoding(data, whole=False)
            report(Treatment.GUESSED_ENCODING, bool(rival), mark=encoding)
            decoder = decoder_for(encoding)
        before, text, after = decoder.getstate()[0], decoder.decode(data), decoder.getstate()[0]
        if size == SAMPLE_BYTES:
            yield text.lstrip(MARK), None
        elif encoding == "utf-8" and "\\" not in text:  # A byte that is no UTF-8 would be written \xNN.
            yield text, (before + data)[: -len(after) or None]
        else:
            yield text, None
        size = MB
    yield decoder.decode(b"", final=True), None
