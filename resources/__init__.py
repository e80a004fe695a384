"""Icons, templates and schemas that ship with the program."""
