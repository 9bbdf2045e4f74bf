"""What installers have recorded in a site-packages folder."""

import csv
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from gate.trees.paths import PathMap

EXTENSIONS = (".so", ".pyd")
_POINTERS = ("*.pth", "*.egg-link", "*editable*.py", "*.dist-info/direct_url.json")


@dataclass(frozen=True)
class Distribution:
    """A package that was installed from a folder or a file on this machine."""

    record: Path
    """Its .dist-info folder."""
    source: Path
    editable: bool

    @property
    def name(self) -> str:
        """As in the folder's name."""
        return self.record.name.partition("-")[0].lower()

    @property
    def files(self) -> list[str]:
        """What it put into site-packages, without its own record and bytecode."""
        listing = self.record / "RECORD"
        rows = csv.reader(listing.read_text("utf-8").splitlines()) if listing.exists() else ()
        names = [row[0] for row in rows if row]
        return [name for name in names if not name.startswith(("..", self.record.name)) and not name.endswith(".pyc")]

    @property
    def loads_a_build(self) -> bool:
        """Whether this editable install still loads extensions, meson's build folder or setuptools' tree of links."""
        files = [self.record.parent / name for name in self.files]
        links = any(file.suffix == ".pth" and b"/__editable__." in file.read_bytes() for file in files if file.exists())
        return links or any(file.name.endswith((*EXTENSIONS, "_editable_loader.py")) for file in files)


def local_distributions(site: Path) -> Iterator[Distribution]:
    """Those in one site-packages folder."""
    from urllib.request import url2pathname

    for file in site.glob("*.dist-info/direct_url.json"):
        with suppress(OSError, ValueError, KeyError):
            origin = json.loads(file.read_bytes())
            url = urlsplit(origin["url"])
            if url.scheme == "file":
                editable = bool(origin.get("dir_info", {}).get("editable"))
                yield Distribution(file.parent, Path(url2pathname(url.path)).resolve(), editable)


def points_into(sites: Iterable[str], folder: Path) -> bool:
    """Whether anything in the sites was installed from `folder`, or leads to it."""
    erase = PathMap({str(folder): ""})
    contents = (file.read_bytes() for site in sites for file in _pointers(Path(site)))
    return any(erase.data(content) != content for content in contents)


def repoint(site: Path, old: Path, new: Path) -> None:
    """Make the editable installs of a tree that is about to be deleted point to the checkout."""
    paths = PathMap({str(old): str(new)})
    for file in _pointers(site):
        with suppress(OSError):
            paths.rewrite(file)


def _pointers(site: Path) -> list[Path]:
    return [file for pattern in _POINTERS for file in site.glob(pattern) if file.is_file()]
