"""Knows files, datasets, fields and folders again after they have moved or been regrouped."""
