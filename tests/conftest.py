# These are inputs of the tests, which the package's own plugin would otherwise collect.
collect_ignore_glob = ["*.claims"]
