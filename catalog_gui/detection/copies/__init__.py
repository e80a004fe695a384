"""Files of a series whose rows are also in others: copies, versions and files of all periods."""
