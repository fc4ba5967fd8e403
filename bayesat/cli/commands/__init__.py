"""One file a command. Each defines `command` and imports what it needs only when run, so that --help is quick."""
