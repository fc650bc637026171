"""Pictures inside HTML, so that a page or a notebook needs no other file."""

import io
import re
from base64 import b64encode
from collections.abc import Mapping
from html import escape


def images(plots: Mapping[str, bytes]) -> str:
    """An `img` element for each PNG file's content."""
    return "".join(
        f'<div class="plot" tabindex="0"><img alt="{escape(_description(name, plot))}" '
        f'src="data:image/png;base64,{b64encode(plot).decode()}"></div>'
        for name, plot in plots.items()
    )


def _description(name: str, plot: bytes) -> str:
    """What `canvas.png` wrote about the plot, or else a sentence with its name."""
    from PIL import Image

    written = Image.open(io.BytesIO(plot)).info.get("Description")
    return written or f"A plot of {re.sub('[-_]', ' ', name)}."
