"""FictionBook, plain or zipped. Its notes are a second body, and its pictures lie outside any."""

from hybrid.documents.extract import Extract, ExtractBuilder
from hybrid.documents.formats.package import Element, open_package, parse_xml, text_in
from hybrid.documents.kinds import suffix_of
from hybrid.documents.model import UnreadableFileError

_LINES = ("{*}p", "{*}v", "{*}subtitle", "{*}text-author", "{*}td", "{*}th")


def read_fb2(data: bytes) -> Extract:
    if package := open_package(data):
        books = [name for name in package.namelist() if suffix_of(name) == ".fb2"]
        if len(books) != 1:
            raise UnreadableFileError(f"an archive of {len(books)} books; unpack it")
        data = package.read(books[0])
    root, builder = parse_xml(data), ExtractBuilder()
    info = root.find("{*}description/{*}title-info")
    for part in [] if info is None else [*info.findall("{*}author"), *info.findall("{*}annotation")]:
        builder.paragraph(" ".join(" ".join(map(str, part.itertext())).split()))
    for body in root.iterfind("{*}body"):
        _add_body(builder, body)
    title, date = ("" if info is None else info.findtext(f"{{*}}{tag}") or "" for tag in ("book-title", "date"))
    return builder.finish(title, date)


def _add_body(builder: ExtractBuilder, body: Element) -> None:
    is_notes = bool(body.get("name"))
    if is_notes:
        builder.place("section", "notes")
        builder.end_sections()
    for element in body.iter("{*}title", *_LINES):
        if str(element.tag).endswith("title") and not str(element.tag).endswith("subtitle"):
            title = " ".join(text_in(line) for line in element) or text_in(element)
            if is_notes or not title.strip():
                builder.paragraph(title)
            else:
                builder.place("chapter", title)
                builder.heading(title, sum(1 for _ in element.iterancestors()))
        elif next(element.iterancestors("{*}title", *_LINES), None) is None:
            for link in element.iter("{*}a"):  # a note's number must not stick to the word before it
                link.text = f" {link.text}" if link.get("type") == "note" and link.text else link.text
            builder.paragraph(text_in(element))
