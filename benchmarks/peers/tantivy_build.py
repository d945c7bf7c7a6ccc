"""tantivy's side of indexing.py, a process of its own: stems, positions and stored text.

It is given the list of files, takes them as UTF-8, and cuts them at line ends into passages about as long as hybrid's.
"""

import os
import sys
from pathlib import Path

import tantivy

PASSAGE_LENGTH = 890

if __name__ == "__main__":
    schema = tantivy.SchemaBuilder().add_text_field("text", stored=True, tokenizer_name="en_stem").build()
    writer = tantivy.Index(schema, sys.argv[2]).writer(500_000_000, os.cpu_count())
    for file in Path(sys.argv[1]).read_text().split("\0"):
        text, start = Path(file).read_bytes().decode(errors="replace"), 0
        while start < len(text):
            stop = text.find("\n", start + PASSAGE_LENGTH) + 1 or len(text)
            writer.add_document(tantivy.Document(text=text[start:stop]))
            start = stop
    writer.commit()
    writer.wait_merging_threads()
