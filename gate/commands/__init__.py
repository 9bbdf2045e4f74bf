"""One module for each thing that a user does. The command line and the action both call these."""
