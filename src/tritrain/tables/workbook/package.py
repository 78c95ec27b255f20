"""An xlsx file as what it is: a zip archive of parts, which name each other."""

import io
import posixpath
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import IO
from urllib.parse import unquote

from python_calamine import PasswordError

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.workbook.markup import Document, Element, local_name

# Excel opens a file only if its suffix agrees with this.
CONTENT_TYPES = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml",
    ".xltx": "application/vnd.openxmlformats-officedocument.spreadsheetml.template.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
    ".xltm": "application/vnd.ms-excel.template.macroEnabled.main+xml",
}
_TYPES_PART = "[Content_Types].xml"

Changes = Mapping[str, IO[bytes] | None]  # part -> its new content, or None to leave it out


@contextmanager
def damage_reported() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise InputError("It has a password. Save a copy without one.") from None
    except (InputError, OSError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic inside calamine is no `Exception`
        raise InputError(
            f"It is damaged, cut short or not a workbook ({error}). If it is a zip archive, "
            "unpack it first; if it opens in a spreadsheet, save it again as xlsx."
        ) from error


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        entries = self._archive.infolist()
        limits.UNPACKED_WORKBOOK.check(sum(entry.file_size for entry in entries), "It")
        self._entries = {_key(entry.filename): entry for entry in entries}
        self._documents: dict[str, Document] = {}

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._entries

    def open(self, part: str) -> IO[bytes]:
        if part not in self:
            raise ValueError(f"it lacks {part}")
        return self._archive.open(self._entries[_key(part)])

    def document(self, part: str) -> Document:
        """A small part, parsed. Edits to it are kept for `save`."""
        if _key(part) not in self._documents:
            with self.open(part) as file:
                self._documents[_key(part)] = Document.parse(file.read())
        return self._documents[_key(part)]

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of a kind, such as "table", that `part` names."""
        return [
            target
            for link, target in self._links(part)
            if link.attributes.get("Type", "").endswith(f"/{kind}") and target in self
        ]

    @cached_property
    def workbook_part(self) -> str:
        return next(iter(self.related("", "officeDocument")), "xl/workbook.xml")

    @property
    def is_xlsx(self) -> bool:
        """As opposed to ods and xlsb, which are zip archives too."""
        return self.workbook_part in self and self.workbook_part.lower().endswith(".xml")

    @property
    def workbook(self) -> Document:
        return self.document(self.workbook_part)

    @property
    def styles(self) -> Document | None:
        return next(map(self.document, self.related(self.workbook_part, "styles")), None)

    def sheet_part(self, index: int) -> str:
        attributes = self.workbook.root.all("sheets", "sheet")[index].attributes
        ids = [value for name, value in attributes.items() if local_name(name) == "id"]
        targets = {link.attributes.get("Id"): to for link, to in self._links(self.workbook_part)}
        return targets[ids[-1]]

    @property
    def suffix(self) -> str:
        """The one that its content calls for."""
        suffixes = {kind: suffix for suffix, kind in CONTENT_TYPES.items()}
        stated = (entry.attributes["ContentType"] for entry in self._type_entries())
        return next((suffixes[kind] for kind in stated), ".xlsx")

    def suit(self, suffix: str) -> list[str]:
        """Make the content agree with a suffix. Returns the parts, macros, that it must lose."""
        if suffix not in CONTENT_TYPES or suffix == self.suffix:
            return []
        for entry in self._type_entries():
            self.document(_TYPES_PART).set(entry, ContentType=CONTENT_TYPES[suffix])
        macros = [] if suffix.endswith("m") else self.related(self.workbook_part, "vbaProject")
        for link, target in self._links(self.workbook_part):
            if target in macros:
                self.document(_links_part(self.workbook_part)).replace(link, "")
        lost = [
            part
            for macro in macros
            for part in (macro, _links_part(macro), *(to for _, to in self._links(macro)))
        ]
        for entry in self.document(_TYPES_PART).root.children if lost else []:
            if _key(entry.attributes.get("PartName", "")) in map(_key, lost):
                self.document(_TYPES_PART).replace(entry, "")
        return lost

    def save(self, file: IO[bytes], changes: Changes) -> None:
        """Write every part in its order, with no time, so that a rerun gives the same bytes."""
        contents: dict[str, IO[bytes] | None] = {
            key: io.BytesIO(document.edited()) for key, document in self._documents.items()
        }
        contents |= {_key(part): content for part, content in changes.items()}
        self._documents.clear()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as archive:
            for key, entry in self._entries.items():
                if key not in contents:
                    source, size = self._archive.open(entry), entry.file_size
                elif (content := contents[key]) is not None:
                    source, size = content, content.seek(0, io.SEEK_END)
                    source.seek(0)
                else:
                    continue
                with source, archive.open(entry.filename, "w", force_zip64=size > 2e9) as copy:
                    shutil.copyfileobj(source, copy)

    def _links(self, part: str) -> list[tuple[Element, str]]:
        if _links_part(part) not in self:
            return []
        folder = posixpath.dirname(part)
        return [
            (link, posixpath.normpath(posixpath.join("/", folder, link.attributes["Target"])))
            for link in self.document(_links_part(part)).root.all("Relationship")
            if "Target" in link.attributes and link.attributes.get("TargetMode") != "External"
        ]

    def _type_entries(self) -> list[Element]:
        entries = self.document(_TYPES_PART).root.children if _TYPES_PART in self else []
        kinds = CONTENT_TYPES.values()
        return [entry for entry in entries if entry.attributes.get("ContentType") in kinds]


def _links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _key(part: str) -> str:
    """Producers differ in how they spell one part's name."""
    return unquote(part).replace("\\", "/").lstrip("/").lower()
