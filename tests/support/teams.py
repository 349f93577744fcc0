"""A project with a remote, and a teammate who pushes to it."""

from tests.support.projects import Project


class Team:
    def __init__(self, project, files):
        self.pushes = 0
        folder = project.root.parent / "team"
        project.commit(files, "First")
        project.git("clone", "-q", "--bare", ".", str(folder / "remote"))
        project.git("clone", "-q", str(folder / "remote"), str(folder / "clone"))
        project.git("remote", "add", "origin", str(folder / "remote"))
        project.git("push", "-qu", "origin", "main")
        self.clone = Project(folder / "clone", repository=False)

    def push(self, files, author="Teammate <teammate@example.invalid>"):
        """Push one commit with these files, where None deletes one."""
        self.pushes += 1
        self.clone.git("pull", "-q")
        for name in (name for name, content in files.items() if content is None):
            (self.clone.root / name).unlink()
        self.clone.write({name: content for name, content in files.items() if content is not None})
        self.clone.git("add", "-A")
        self.clone.git("commit", "-q", "-m", f"Push {self.pushes}", "--author", author)
        self.clone.git("push", "-q")
