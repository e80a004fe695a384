"""The `parts` strategy: in one folder, names of one length are parts of one file."""

import re
from functools import cache

from catalog_gui.detection.drafts import Basis, Draft, File, Identity, Origin
from catalog_gui.detection.strategies.folders import own_name
from catalog_gui.detection.triage import Sorted
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings
from catalog_gui.paths.tokens import stem

_NAMED_PART = re.compile(r"part\.\d+\.(.+)", re.DOTALL)


def group_by_parts(found: Sorted, settings: Settings) -> list[Draft]:
    paths = [entry.path for entry in found.unassigned] + [file.path for file, _ in found.set_aside]
    logged = {f"/{path}".partition("/_delta_log/")[0][1:] for path in paths if "_delta_log/" in path}

    @cache
    def home(folder: str) -> str:
        while folder:
            above, _, name = folder.rpartition("/")
            if "=" not in name and not (name == "partition" and above in logged):
                break
            folder = above
        return folder

    groups = grouped(
        found.data, lambda file: (home(file.folder.path), file.table.format, str(len(file.member.entry.name)))
    )
    return [
        Draft(
            Basis.PARTS, Identity(Origin.PARTS, folder, None, format, (length,)), files, _name(folder, files)
        )
        for (folder, format, length), files in groups.items()
    ]


def _name(folder: str, files: list[File]) -> str:
    first = stem(files[0].member.entry.name)
    if named := _NAMED_PART.fullmatch(first):
        return named[1]
    is_whole_file = all(file.member.entry.name == files[0].member.entry.name for file in files)
    has_own_name = files[0].name.words or files[0].folder.path == folder
    return first if is_whole_file and has_own_name else own_name(folder)
