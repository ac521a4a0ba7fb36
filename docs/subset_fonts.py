"""Cuts the shipped fonts from Noto Sans CJK: `python docs/subset_fonts.py FOLDER_OF_TTC_FILES`."""

import string
import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

FONTS = Path(__file__).parent.parent / "envs" / "pictures" / "fonts"
SIMPLIFIED_CHINESE = 2
"""Its place in a collection."""
BASIC = string.printable + "♠♥♣♦×−·±…–—“”‘’←→▶◀★†"
PUNCTUATION = "，。：；！？、（）「」《》"


def common_characters() -> str:
    """The 3,755 of GB 2312's first level."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF))
    return "".join(code.decode("gb2312", errors="ignore") for code in codes)


def cut(source: Path, text: str, name: str) -> None:
    font = TTFont(source, fontNumber=SIMPLIFIED_CHINESE)
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False))
    cutter.populate(text=text)
    cutter.subset(font)
    font.save(FONTS / name)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    cut(
        folder / "NotoSansCJK-Regular.ttc", BASIC + PUNCTUATION + common_characters(), "regular.otf"
    )
    cut(folder / "NotoSansCJK-Bold.ttc", BASIC + "大小王", "bold.otf")
