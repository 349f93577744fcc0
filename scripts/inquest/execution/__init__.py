"""Running a command on a tree: the workspace, copies, injection, servers and test runners."""
