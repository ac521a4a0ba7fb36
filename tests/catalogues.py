"""`python tests/catalogues.py` brings the Chinese catalogues into line with the sources.

It adds each new message with an empty `msgstr` to fill in, and drops those no longer used.
"""

import io
from collections import defaultdict
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "envs" / "text" / "locale" / "zh"
KEYWORDS = {"message": None, "plural": (1, 2), "in_context": ((1, "c"), 2)}
GAMES = ("banzipao", "gelin", "shengji")


def used():
    """For each catalogue, the (context, English) of its messages. Shared ones are `common`."""
    homes = defaultdict(set)
    for path in [*ROOT.glob("envs/**/*.py"), *ROOT.glob("app/**/*.py")]:
        if "messages" not in path.read_text(encoding="utf-8"):
            continue
        room = path.relative_to(ROOT).parts[1]
        home = room if room in (*GAMES, "table") else "common"
        home = "briefings" if path.stem == "briefing" else home
        for _, english, _, context in extract_from_file("python", path, KEYWORDS):
            homes[context, english].add(home)
    catalogues = defaultdict(set)
    for key, found in homes.items():
        catalogues[found.pop() if len(found) == 1 else "common"].add(key)
    return catalogues


def translated():
    """For each catalogue, the Chinese of each (context, English)."""
    return {
        path.stem: {
            (entry.context, entry.id): entry.string[0] if entry.pluralizable else entry.string
            for entry in read_po(io.BytesIO(path.read_bytes()))
            if entry.id
        }
        for path in FOLDER.glob("*.po")
    }


def update():
    known = {key: text for entries in translated().values() for key, text in entries.items()}
    for name, keys in used().items():
        catalogue, file = Catalog("zh"), io.BytesIO()
        for context, english in sorted(keys, key=lambda key: (str(key[1]), key[0] or "")):
            text = known.get((context, english), "")
            entry = catalogue.add(
                english, text if isinstance(english, str) else (text,), context=context
            )
            entry.flags.clear()
            if not text:
                print(f"{name}.po needs {english!r}")
        write_po(file, catalogue, width=0, omit_header=True)
        (FOLDER / f"{name}.po").write_bytes(HEADER.encode() + file.getvalue().rstrip() + b"\n")


HEADER = r"""msgid ""
msgstr ""
"Language: zh\n"
"Content-Type: text/plain; charset=utf-8\n"
"Plural-Forms: nplurals=1; plural=0;\n"

"""

if __name__ == "__main__":
    update()
