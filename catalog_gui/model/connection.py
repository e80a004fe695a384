from catalog_gui.model.location import Location
from catalog_gui.model.value import Value


class Connection(Value, frozen=True):
    """How to reach a bucket. What it leaves empty comes from the usual AWS environment."""

    name: str = ""
    bucket: str = ""
    path: str = ""
    endpoint: str = ""
    region: str = ""
    profile: str = ""
    keys_in_keyring: bool = False  # The keys themselves are never in a value, a file or a message.
    scheme: str = "s3"

    @property
    def location(self) -> Location:
        return Location(self.scheme, f"{self.bucket}/{self.path.strip('/')}".rstrip("/"))

    @property
    def root(self) -> str:
        return str(self.location)
