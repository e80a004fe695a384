"""All fields of the catalog on one page."""
