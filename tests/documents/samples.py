"""Small files of each format, written by that format's usual library where there is one."""

import datetime
import io
import zipfile
from email.message import EmailMessage

import docx as python_docx
import fpdf
import openpyxl
import pptx as python_pptx

DAY = datetime.datetime(2024, 3, 9, tzinfo=datetime.UTC)
FILLER = "An opening that is long enough to be a section."


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return buffer.getvalue()


def pdf(*pages, password=None, comment=None, columns=1):
    document = fpdf.FPDF()
    document.set_title("Report")
    document.set_creation_date(DAY)
    document.set_font("helvetica")
    if password:
        document.set_encryption("owner", password)
    for text in pages:
        document.add_page()
        if text.startswith("Costs"):
            document.start_section("Costs")
        with document.text_columns(text, ncols=columns, balance=True):
            pass
    if comment:
        document.text_annotation(10, 10, comment)
    return bytes(document.output())


def docx():
    document = python_docx.Document()
    document.core_properties.title, document.core_properties.created = "Report", DAY
    document.add_comment(document.add_paragraph(FILLER).runs, "a remark")
    document.add_heading("Costs")
    paragraph = document.add_paragraph("the nee")
    paragraph.add_run("dle").bold = True
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "left", "right"
    document.sections[0].header.paragraphs[0].text = "letterhead"
    return saved(document)


def pptx():
    deck = python_pptx.Presentation()
    deck.core_properties.title, deck.core_properties.created = "Report", DAY
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Welcome"
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Costs"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "the needle"
    left, right = slide.shapes.add_table(1, 2, 0, 0, 9, 9).table.rows[0].cells
    left.text, right.text = "left", "right"
    slide.notes_slide.notes_text_frame.text = "a remark"
    return saved(deck)


def xlsx():
    book = openpyxl.Workbook()
    book.properties.title, book.properties.created = "Report", DAY.replace(tzinfo=None)
    book.active.append(["first"])
    sheet = book.create_sheet("Costs 2024")
    sheet.append(["the needle", 4081781009991000, "left", "right"])
    sheet["A1"].comment = openpyxl.comments.Comment("a remark", "")
    return saved(book)


def odt():
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "meta")
    )
    spaces += ' xmlns:dc="http://purl.org/dc/elements/1.1/"'
    body = f"""<text:p>{FILLER}<office:annotation><dc:creator>hidden</dc:creator>
        <text:p>a remark</text:p></office:annotation></text:p>
        <text:h text:outline-level="1">Costs</text:h><text:p>the needle</text:p>"""
    meta = "<dc:title>Report</dc:title><meta:creation-date>2024-03-09T10:00:00</meta:creation-date>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {spaces}><office:body><office:text>{body}</office:text></office:body></office:document-content>",  # noqa: E501
            "meta.xml": f"<office:document-meta {spaces}><office:meta>{meta}</office:meta></office:document-meta>",
        }
    )


def epub():
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><style>.hidden{{}}</style></head><body>{}</body></html>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
                <rootfiles><rootfile full-path="book.opf"/></rootfiles></container>""",
            "book.opf": """<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
                <metadata><dc:title>Report</dc:title><dc:date>2024-03-09</dc:date></metadata><manifest>
                <item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>
                <item id="b" href="b.xhtml" media-type="application/xhtml+xml"/></manifest>
                <spine><itemref idref="a"/><itemref idref="b"/></spine></package>""",
            "a.xhtml": page.format(f'<p>{FILLER}</p><nav><a href="b.xhtml">hidden</a></nav>'),
            "b.xhtml": page.format("<h1>Costs</h1><p>R&D<br>the needle<sup>1</sup></p>"),
        }
    )


def fb2(encoding="windows-1251"):
    return f"""<?xml version="1.0" encoding="{encoding}"?>
        <FictionBook xmlns="http://www.gribuser.ru/xml/fictionbook/2.0"><description><title-info>
        <book-title>Report</book-title><date>2024-03-09</date></title-info></description>
        <body><section><p>{FILLER}</p></section></p></section><section><title><p>Costs</p></title>
        <p>the <emphasis>nee</emphasis>dle<a type="note">1</a> и ёжик</p></section></body>
        <body name="notes"><section><title><p>1</p></title><p>a remark</p></section></body>
        <binary>hidden</binary></FictionBook>""".encode(encoding)


def message(text="the needle", attachment=None):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = "Report", "sender@example.org", DAY
    mail.set_content(f"{text} и ёжик", charset="koi8-r", cte="base64")
    mail.add_alternative(f"<style>.hidden{{}}</style><p>{text}</p>", subtype="html")
    if attachment:
        mail.add_attachment(attachment, "application", "octet-stream", filename="attached.docx")
    return mail.as_bytes()


def mbox():
    return b"".join(b"From sender Sat Mar  9 10:00:00 2024\n" + each + b"\n" for each in (message("first"), message()))
