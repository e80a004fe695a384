"""The terms on which a catalog is handed on: its licence, and who its owners are elsewhere."""

import re

from catalog_gui.model.errors import WrongCall
from catalog_gui.model.settings import Login, Settings

LICENCES = {  # By their SPDX identifiers.
    "CC0-1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
    "CC-BY-4.0": "https://creativecommons.org/licenses/by/4.0/",
    "CC-BY-SA-4.0": "https://creativecommons.org/licenses/by-sa/4.0/",
    "CC-BY-NC-4.0": "https://creativecommons.org/licenses/by-nc/4.0/",
    "ODbL-1.0": "https://opendatacommons.org/licenses/odbl/1-0/",
    "ODC-By-1.0": "https://opendatacommons.org/licenses/by/1-0/",
    "PDDL-1.0": "https://opendatacommons.org/licenses/pddl/1-0/",
    "OGL-UK-3.0": "https://www.nationalarchives.gov.uk/doc/open-government-licence/version/3/",
}
GROUP_PREFIX = "group:"
_WEB_ADDRESS = re.compile(r"https?://[^\s<>\"{}|\\^`]+").fullmatch
_LOGIN = re.compile(rf"{GROUP_PREFIX}\s*\S.*|urn:li:corp(user|Group):\S+|[^\s:]+").fullmatch
# `Priya` and `Sales` are as likely a first name and a team.
_SURELY_A_LOGIN = re.compile(r"[a-z][a-z0-9._-]*|\S+@\S+\.\w+|group:.+|urn:li:corp.+").fullmatch


def licence_of(text: str) -> tuple[str | None, str]:
    """Its identifier, if it has one, and its address."""
    text = text.strip()
    for name, address in LICENCES.items():
        if text.lower().replace(" ", "-") == name.lower() or text == address:
            return name, address
    if not _WEB_ADDRESS(text):
        raise WrongCall(f"give the web address of its text, or one of {', '.join(LICENCES)}")
    return None, text


def check_login(login: Login) -> None:
    if not _LOGIN(login.login.strip()):
        raise WrongCall(f"a login has no spaces, and a group is written {GROUP_PREFIX}NAME")


def login_of(owner: str, settings: Settings) -> str | None:
    """None where only the steward can tell."""
    stated = (each.login for each in reversed(settings.logins) if each.name.casefold() == owner.casefold())
    return next(stated, owner if _SURELY_A_LOGIN(owner) and _LOGIN(owner) else "").strip() or None
