"""From a file's rows to a table's header and its columns of text."""
