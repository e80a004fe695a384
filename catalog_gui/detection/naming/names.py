"""A name is a subject, and in brackets what the subject leaves unsaid."""

import re
from collections import Counter
from functools import cached_property, reduce
from itertools import chain, islice

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, File
from catalog_gui.detection.naming import clues
from catalog_gui.detection.naming.clues import NameClue, Worth, looked_up, says, shared_name
from catalog_gui.detection.naming.labels import (
    few_numbers,
    headings,
    listed,
    members_label,
    news,
    qualified,
    repeats,
    sheet_label,
    tell_apart,
)
from catalog_gui.formats.known import PARQUET
from catalog_gui.model.period import Grain
from catalog_gui.model.schema import Schema
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.paths import vocabulary
from catalog_gui.paths.tokens import folder_name, stem, words_of

_PADDED_NUMBER = re.compile(r"(?<![\dT])000\d|(?:part|chunk|shard)[-_.]?0|_0_0_0", re.IGNORECASE)
_SERIAL_NUMBER = re.compile(r"(?<![A-Z\d])\d{5}|\d{6}")
_IDENTIFIER = re.compile(r"[^\W\d_]+|[-a-z\d_.]+|[A-Z_]+")
_LONGEST_ABBREVIATION = 4
_MOST_DETAILS, _MOST_HEADINGS = 2, 3
_LONGEST_NAME = 56  # A name with a subject takes no more words beyond this.
_MOST_SUBJECTS = 2  # A name with more such words says enough.
_MOSTLY = 0.75  # With this share of a folder's files, a dataset may have the folder's name to itself.


class _Holdings:
    """How many files lie under each folder, and whose they are."""

    def __init__(self, drafts: list[Draft]) -> None:
        self._drafts = drafts
        self._only: dict[str, Draft | None] = {"": drafts[0] if len(drafts) == 1 else None}
        for draft in drafts:
            for folder in {file.folder.path for file in draft.files}:
                while folder and self._only.get(folder, ...) not in (draft, None):
                    self._only[folder] = None if folder in self._only else draft
                    folder = folder.rpartition("/")[0]

    def is_own(self, folder: str | None, draft: Draft) -> bool:
        return folder is not None and self._only.get(folder) is draft

    def is_mostly_own(self, folder: str, draft: Draft) -> bool:
        return self.is_own(folder, draft) or len(draft.files) > _MOSTLY * self._counts[folder]

    def holds_all(self, clue: NameClue) -> bool:
        return self._counts[clue.folder or ""] == self._counts[""]

    @cached_property
    def _counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        direct = Counter([file.folder.path for each in self._drafts for file in each.files])
        for folder, count in direct.items():
            counts[""] += count
            while folder:
                counts[folder] += count
                folder = folder.rpartition("/")[0]
        return counts


def name_drafts(drafts: list[Draft], root_name: str) -> None:
    """Names those that have no name yet, each differently."""
    unnamed = [draft for draft in drafts if not draft.name]
    for draft in unnamed:
        draft.name = _own_name(draft)
    topics: dict[Draft, str] = {}
    if nameless := [draft for draft in unnamed if not draft.name]:
        holdings, root = _Holdings(drafts), NameClue(root_name, says(root_name, is_folder=True), "")
        for draft in nameless:
            draft.name, topic = _name(draft, holdings, root)
            if topic:
                topics[draft] = topic
        _prefer_the_files_names(nameless, drafts)
    tell_apart(unnamed, drafts)
    if topics:
        _add_topics(topics, drafts)


def _own_name(draft: Draft) -> str:
    """That of a lone file, if it has a word and is no numbered part."""
    first = draft.files[0]
    entry = first.member.entry
    if entry is not draft.files[-1].member.entry or draft.empty or draft.damaged or not first.name.words:
        return ""
    name = entry.name
    return "" if "0" in name and _PADDED_NUMBER.search(name) else stem(name)


def _prefer_the_files_names(nameless: list[Draft], drafts: list[Draft]) -> None:
    """Two folders called `post_season` give way to their files' `post_games` and `post_roster`."""
    counts = Counter([draft.name for draft in drafts])
    clashing = (draft for draft in nameless if counts[draft.name] > 1 and draft.sheet_key is None)
    for name, namesakes in grouped(clashing, lambda draft: draft.name).items():
        if len({draft.files[0].name.words for draft in namesakes}) == 1 < len(namesakes):
            continue
        shared = [shared_name(spread(draft.files)) for draft in namesakes]
        if len(set(shared)) == len(shared) and all(
            looked_up(NameClue(each, says(each)), draft.files[0].table.schema).says > Worth.A_HINT
            and (each == name or each not in counts)
            for each, draft in zip(shared, namesakes, strict=True)
        ):
            for draft, each in zip(namesakes, shared, strict=True):
                draft.name = each
            counts.update(shared)


def _name(draft: Draft, holdings: _Holdings, root: NameClue) -> tuple[str, str]:
    """The name, and a topic to add if there is room."""
    sample = sorted(spread(draft.files), key=lambda file: file.name.marked)
    folders = clues.folder_clues(sample, draft)
    nearest = list(islice(folders, 1))
    home = nearest.pop() if nearest and _is_home(nearest[0], draft, holdings) else None
    if home and _is_a_tables_name(home, sample[0]):
        return home.text, ""
    outer = [*nearest, *folders, root]
    of_files = clues.files_clue(sample) if sample[0].name.words or not home else NameClue("", Worth.NOTHING)
    if of_files.text.lower() in vocabulary.CAPTION_WORDS and not sample[0].member.period:
        of_files = NameClue(f"{of_files.text} {', '.join(few_numbers(draft))}".strip(), Worth.A_DETAIL)
    elif outer[0].text.lower() == f"{of_files.text.lower()}s" and holdings.is_own(outer[0].folder, draft):
        of_files = replace(of_files, text=outer[0].text)  # `uploads/upload_7.csv`
    own = [of_files, home] if home else [of_files]
    if not home and of_files.says < Worth.A_HINT:
        own += clues.value_clue(draft), clues.sheet_clue(sample, draft)
    taken = _up_to_a_subject(own, outer, draft, holdings)
    if not taken:
        return _bland_name(draft, sample[0], [*own, *outer], holdings), ""
    # Of two subjects the nearer is the more exact. Of two hints the outer is the better known.
    subject = (
        taken[0] if taken[0].says is Worth.THE_SUBJECT else max(reversed(taken), key=lambda clue: clue.says)
    )
    if subject.says is Worth.A_DETAIL:  # With nothing to be details of, the nearest is enough.
        subject, taken = taken[0], [clue for clue in taken if clue.slot]
    elif taken[0].folder is None and repeats(subject.text, news(subject.text, taken[0].text)):
        subject = taken[0]  # The folder's words can be trimmed, but none may go from the middle of these.
    details = _details(subject, taken)
    if subject.folder is not None and not holdings.is_own(subject.folder, draft) and draft.sheet_key is None:
        if len(draft.files) == 1 and sample[0].name.marked and not subject.folder:
            return stem(sample[0].member.entry.name), ""  # `final.csv` is not all that the root holds.
        details = details or [news(subject.text, _mark(draft, subject.folder, of_files, outer, holdings))]
    name = reduce(qualified, details, subject.text)
    is_one_word = name.isalpha() and (name.islower() or name.istitle())
    if _is_a_programs(sample[0]):
        return name, ""
    if subject.says is Worth.A_DETAIL and (is_one_word or name == root.text):
        return _with_contents(name, draft), ""
    return name, _topic(name, _topic_folders(subject, outer, sample, holdings), sample[0].table.schema)


def _topic_folders(
    subject: NameClue, outer: list[NameClue], sample: list[File], holdings: _Holdings
) -> list[NameClue]:
    folders = [clue for clue in outer if clue.folder and clue.says is Worth.A_HINT]
    words = clues.telling_words(subject.text, is_folder=True)
    names_its_rows = bool(words) and clues.is_a_plural(words[-1])
    if not folders or _is_a_feed(subject, sample[0], folders[0]) or (subject.folder and names_its_rows):
        return []
    if sample[0].folder.home != sample[-1].folder.home:  # `players` only says what there is a folder for.
        folders = [clue for clue in folders if not clues.is_a_plural(clue.text)]
    elif subject.folder is None and len(words) < _MOST_SUBJECTS and not names_its_rows:
        return folders
    # One that holds everything is as well known as the root, so a plain name does without it.
    return [clue for clue in folders if not (holdings.holds_all(clue) and clues.is_plain(subject.text))]


def _is_a_feed(subject: NameClue, file: File, folder: NameClue) -> bool:
    """People and scripts know it as `orders` or `stock`, whichever department's folder it arrives in."""
    period = file.member.period
    if period is None or subject.says is not Worth.THE_SUBJECT:
        return False
    if period.grain is Grain.YEAR:
        return clues.is_a_plural(subject.text)
    is_a_departments = len(words_of(folder.text, is_folder=True)) <= _MOST_SUBJECTS
    return (is_a_departments and bool(_IDENTIFIER.fullmatch(subject.text))) or clues.is_plain(subject.text)


def _topic(name: str, folders: list[NameClue], schema: Schema) -> str:
    """The `cases` of `predictions/Ohio_cases.csv` could be anything. A name that says less takes more."""
    hint = ""
    for clue in folders:
        rest = news(name, clue.text)
        if says(rest, is_folder=True) is not Worth.A_HINT or repeats(name, rest):
            continue
        if (said := clues.subjects_in(name, schema)) > _MOST_SUBJECTS:
            break
        if clues.subjects_in(rest, schema):
            return clue.text
        hint = hint or (clue.text if said < _MOST_SUBJECTS or not clues.is_plain(name) else "")
    return hint


def _add_topics(topics: dict[Draft, str], drafts: list[Draft]) -> None:
    """This comes last, since what told a name from others may have said enough."""
    taken = {draft.name for draft in drafts}
    for draft, topic in topics.items():
        subject, bracket, details = draft.name.partition(" (")
        rest = news(draft.name, topic)
        # `currie_cup` completes `currie`.
        name = f"{qualified(subject, rest) if news(topic, subject) else topic}{bracket}{details}"
        name = name.replace(") (", ", ")
        is_short = len(name) <= _LONGEST_NAME and details.count(",") < _MOST_DETAILS
        if rest and is_short and name not in taken:
            taken.add(name)
            draft.name = name


def _is_a_programs(file: File) -> bool:
    """Whether it is a numbered part, a day's export or in a package. Programs name their tables well."""
    name, period = file.member.entry.name, file.member.period
    is_part = name[:1].isalpha() and (not (file.name.words or period) or bool(_PADDED_NUMBER.search(name)))
    is_a_days = not file.name.date_spans and period is not None and period.grain is Grain.DAY
    return is_part or is_a_days or "!/" in file.path or file.table.format == PARQUET.name


def _is_home(folder: NameClue, draft: Draft, holdings: _Holdings) -> bool:
    """Whether it holds only this dataset, and may say what that is."""
    is_own = holdings.is_own(folder.folder, draft) and draft.basis is not Basis.MEMBER_PATTERN
    return is_own and folder.is_steady and folder.says is Worth.A_HINT


def _is_a_tables_name(home: NameClue, file: File) -> bool:
    """A program writes its parts under the table's name, and people repeat that name in the files'."""
    if file.name.has_id or "=" in file.folder.path:
        return True
    if not file.name.words:
        return bool(_PADDED_NUMBER.search(file.member.entry.name))
    return len(home.text) > _LONGEST_ABBREVIATION and folder_name(home.text).words == file.name.words


def _up_to_a_subject(
    own: list[NameClue], outer: list[NameClue], draft: Draft, holdings: _Holdings
) -> list[NameClue]:
    """The clues that count, from the files outwards."""
    hints = {clue.text.lower().removesuffix("s") for clue in (*own, *outer) if clue.says is Worth.A_HINT}

    def weighed(clue: NameClue) -> NameClue:
        """The only hint is the subject, whatever a dictionary says."""
        if len(hints) == 1 and clue.says is Worth.A_HINT:
            return replace(clue, says=Worth.THE_SUBJECT)
        return looked_up(clue, draft.files[0].table.schema)

    taken = [weighed(clue) for clue in own if clue.says]
    if len(taken) > 1 and taken[-1].folder:
        taken = _unrepeated(taken[0], taken[-1], draft.files[0].table.schema)
    for clue in outer:
        held = [each for each in taken if each.says >= Worth.A_HINT]
        if len(held) > 1 or (held and (held[0].says > Worth.A_HINT or _echoes(clue, held[0]))):
            break
        if clue.says is not Worth.A_HINT:
            taken += [clue] if clue.says and (holdings.is_own(clue.folder, draft) or not taken) else []
        elif not held or _adds_to(held[0], weighed(clue)):
            taken.append(weighed(clue))
    return taken


def _unrepeated(of_files: NameClue, home: NameClue, schema: Schema) -> list[NameClue]:
    """`cases` adds to `detroit-health`, which names a source. Nothing like it adds to `orders`."""
    if of_files.text.lower() in vocabulary.ARRIVAL_WORDS:
        return [home]
    rest = news(home.text, of_files.text)
    worth = looked_up(NameClue(rest, says(rest)), schema).says
    # `ACS_5YR_S1901` says which table of `Income` it is.
    is_reference = worth is Worth.A_HINT and home.says is Worth.THE_SUBJECT and rest.count("_") > 1
    is_news = worth > Worth.A_HINT or (is_reference and not _SERIAL_NUMBER.search(rest))
    if not is_news or (clues.is_a_plural(home.text) and rest != of_files.text):
        return [home]
    is_too_much = repeats(home.text, rest) or len(home.text) + len(rest) > _LONGEST_NAME
    if is_too_much or not news(of_files.text, home.text):
        return [max(home, of_files, key=lambda clue: len(clues.telling_words(clue.text, is_folder=True)))]
    return [of_files, home]


def _echoes(folder: NameClue, hint: NameClue) -> bool:
    """`ISLU par` is known well enough if it lies in `islu_merged`."""
    first, *others = words_of(hint.text) or [""]
    words = folder_name(folder.text).words
    return bool(others) and (first if len(first) >= _LONGEST_ABBREVIATION else first + others[0]) in words


def _adds_to(hint: NameClue, folder: NameClue) -> bool:
    """`nchs` gains from nearly any folder. Several words need a subject, other than the known root's."""
    is_one_word = len(words_of(hint.text)) == 1
    if folder.says > Worth.A_HINT:
        return is_one_word or bool(folder.folder)
    is_cryptic = folder.text.islower() and len(folder.text) <= _LONGEST_ABBREVIATION
    return is_one_word and bool(folder.folder) and not is_cryptic


def _details(subject: NameClue, taken: list[NameClue]) -> list[str]:
    """The nearest few that are news, in the order of the path. Of `wr_tables` beside `wr_war`, none is."""
    details: list[str] = []
    for clue in taken:
        rest = news(", ".join([subject.text, *details]), clue.text)
        is_worth_saying = rest == clue.text or clue.folder is None or says(rest, True) is Worth.A_HINT
        if rest and is_worth_saying and clue is not subject:
            details.insert(0, clue.slot or rest)
    return details[-_MOST_DETAILS:]


def _mark(draft: Draft, shared: str, of_files: NameClue, folders: list[NameClue], holdings: _Holdings) -> str:
    """Other datasets lie in the `shared` folder too, so even `train` or `uploads` is better than nothing."""
    word = of_files.text.lower()
    if word in vocabulary.STAGES:
        return of_files.text
    own = [clue.text for clue in folders if holdings.is_own(clue.folder, draft)]
    if marks := [text for text in own if not _is_technical(text)]:
        return marks[0]
    home, *others = {file.folder.home for file in spread(draft.files)}
    if (number := home.rpartition("/")[2]).isdecimal() and not others and holdings.is_own(home, draft):
        return number  # That of a station, say.
    if not shared and len(word) > 1 and not _is_technical(of_files.text):
        return of_files.text
    return "" if own or holdings.is_mostly_own(shared, draft) else members_label(draft)


def _is_technical(text: str) -> bool:
    """`ipc` is a format, but `IPC` may be a penal code."""
    is_abbreviation = text.isupper() and len(text) < _LONGEST_ABBREVIATION
    return vocabulary.TECHNICAL_WORDS.issuperset(words_of(text, is_folder=True)) and not is_abbreviation


def _bland_name(draft: Draft, file: File, found: list[NameClue], holdings: _Holdings) -> str:
    """The paths say nothing at all, so the root, the members or the columns must do."""
    texts = [clue.text for clue in found if clue.text and not clues.is_id(clue.text)]
    own = stem(file.member.entry.name)
    lettered = (each.text for each in found if each.folder and each.text.isalpha() and len(each.text) <= 2)
    if name := next(chain(filter(says, texts[:-1]), lettered), ""):
        return name
    if holdings.is_own("", draft):
        return found[-1].text or own
    if len(draft.files) == 1:
        return own if file.name.marked or not texts else texts[0]
    letters = "" if _is_technical(found[0].text) else found[0].text
    return _with_contents(letters, draft) or (texts[0] if texts else own)


def _with_contents(name: str, draft: Draft) -> str:
    """`results` could be anything, so its sheet, its members or its columns say what it holds."""
    if draft.sheet_key is not None and says(sheet := sheet_label(draft)) is Worth.A_HINT:
        return sheet
    if len(draft.files) == 1:
        return name
    contents = members_label(draft, may_be_a_kind=bool(name))
    if not contents and len(columns := list(islice(headings(draft), _MOST_HEADINGS))) > 1:
        contents = listed(columns).removesuffix("…") + "…"
    elif not contents and name and len(numbers := few_numbers(draft)) > 1:
        contents = ", ".join(numbers)
    return qualified(name, contents) if name else contents
