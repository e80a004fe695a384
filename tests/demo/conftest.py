from tests.exports.conftest import sample  # noqa: F401
