"""Groups files that are already read into datasets. Opens no file and reads no clock."""
