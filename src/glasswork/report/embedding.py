"""Pictures inside HTML, so that a page or a notebook needs no other file."""

import io
import re
from base64 import b64encode
from collections.abc import Mapping
from html import escape

_NARROW = 1040  # Pixels. A plot of at most this width is still legible when it fits a phone.


def images(plots: Mapping[str, bytes]) -> str:
    """An `img` element for each PNG file's content."""
    return "".join(_image(name, plot) for name, plot in plots.items())


def _image(name: str, plot: bytes) -> str:
    """Its text is what `canvas.png` wrote about the plot, or else a sentence with its name."""
    from PIL import Image

    image = Image.open(io.BytesIO(plot))
    text = image.info.get("Description") or f"A plot of {re.sub('[-_]', ' ', name)}."
    return (
        f'<div class="plot{" narrow" * (image.width <= _NARROW)}" tabindex="0">'
        f'<img alt="{escape(text)}" src="data:image/png;base64,{b64encode(plot).decode()}"></div>'
    )
