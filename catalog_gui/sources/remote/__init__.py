"""Object stores. `store.py` says what one must provide; `s3.py`, `azure.py` and `google.py` provide it."""
