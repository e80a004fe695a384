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

    @property
    def root(self) -> str:
        return f"s3://{self.bucket}/{self.path.strip('/')}".rstrip("/")
