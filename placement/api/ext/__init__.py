"""Our own routes: a folder for each subject. A module's `routes` are found by themselves."""
