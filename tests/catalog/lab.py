"""A team's workspace with its remote, built in this process since `dvc repro` is slow to start."""

import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

from dvc.repo import Repo
from ruamel.yaml import YAML

from eyeset.catalog.catalog import Catalog
from eyeset.pipeline.entries import all_entries, read_sections
from eyeset.pipeline.stages import plan, run_stage


class Lab:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "work space"
        self.store, self.bare = folder / "store", folder / "shared.git"

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True)
        other = Lab(folder)
        other.use_remote(url=other.store)
        other.share()
        return other

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True).strip()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Work")

    def share(self):
        self.git("push", "--quiet", "--mirror", str(self.bare))

    def use_remote(self, **settings):
        lines = "".join(f"    {key} = {value}\n" for key, value in settings.items())
        core = "[core]\n    analytics = false\n    check_update = false\n    remote = storage\n"
        (self.root / ".dvc/config").write_text(f"{core}['remote \"storage\"']\n{lines}")
        self.commit()

    def set(self, place, **values):
        verb, name = place.split(".")
        params = YAML().load(self.root / "params.yaml") or {}
        params.setdefault(verb, {}).setdefault(name, {}).update(values)
        YAML().dump(params, self.root / "params.yaml")

    def build(self, *names):
        """Run and audit these entries, in this order, and commit."""
        with chdir(self.root):
            plan()
            entries = all_entries(read_sections())
            ran = [entry for name in names for entry in entries if entry.name == name]
            outcomes = [run_stage(entry.verb, entry.name) for entry in ran]
            with Repo() as repo, repo.lock, repo.scm_context(quiet=True):
                stages = {stage.name: stage for stage in repo.index.stages}
                done = [stages[name] for name in ("plan", *(entry.stage for entry in ran))]
                for stage in done:
                    stage.save()
                    stage.commit()
                done[0].dvcfile.dump_stages(done, update_pipeline=False)
        self.commit()
        return outcomes

    def version(self, reference):
        return Catalog.of_workspace(self.root).find(reference)

    def stored(self, reference, name):
        """The remote's copy of one file of a release."""
        md5 = self.version(reference).files[name].md5
        return self.store / "files/md5" / md5[:2] / md5[2:]

    def objects(self):
        return {p.parent.name + p.name for p in self.store.rglob("*") if p.is_file()}


def flip_a_bit(path: Path, at=None):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 if at is None else at] ^= 1
    path.chmod(0o644)
    path.write_bytes(data)
