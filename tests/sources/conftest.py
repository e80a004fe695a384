from tests.s3_server import bucket

__all__ = ["bucket"]
