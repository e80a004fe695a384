from catalog_gui.model.location import Location
from catalog_gui.model.value import Value


class Connection(Value, frozen=True):
    """How to reach a bucket. What it leaves empty comes from its vendor's usual places."""

    name: str = ""
    bucket: str = ""  # On Azure, `container@account.dfs.core.windows.net`.
    path: str = ""
    endpoint: str = ""
    region: str = ""
    profile: str = ""  # An AWS profile, a subscription of Azure's command line, or a Google key file.
    keys_in_keyring: bool = False  # The keys themselves are never in a value, a file or a message.
    scheme: str = "s3"
    anonymous: bool = False
    ca_file: str = ""
    host_style: bool = False  # S3: the bucket's name goes in front of the endpoint's.
    requester_pays: bool = False  # S3.
    billing_project: str = ""  # Google, where the requester pays.

    @property
    def prefix(self) -> str:
        """What the keys under the root start with."""
        return f"{self.path.strip('/')}/".lstrip("/")

    @property
    def endpoint_url(self) -> str | None:
        address = self.endpoint.rstrip("/")
        return (address if "://" in address else f"https://{address}") if address else None

    @property
    def location(self) -> Location:
        return Location(self.scheme, f"{self.bucket}/{self.path.strip('/')}".rstrip("/"))

    @property
    def root(self) -> str:
        return str(self.location)
