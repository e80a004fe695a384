"""Datasets that hold the same rows as another, or a part of them."""
