"""An article as a page to copy into WeChat's editor, which keeps inline styles and drops links."""

import io
import re
from collections.abc import Callable
from pathlib import Path

from css_inline import CSSInliner
from markupsafe import Markup
from PIL import Image, ImageOps

from editor_agent.errors import ArticleError
from editor_agent.look import Look
from editor_agent.publish.folder import Bundle
from editor_agent.publish.post import Post
from editor_agent.render.colors import legible_on
from editor_agent.render.html import to_html
from editor_agent.render.jinja import render
from editor_agent.render.logo import page_logo
from editor_agent.render.pictures import data_address, pictures_in

COVER = (900, 383)
PICTURE_BYTES = 1_000_000
LIMITS = {"title": 32, "author": 16, "description": 120, "text": 20_000}  # characters
_TINT = "#f6f6f4"  # the darkest ground in wechat.css.j2
_CODE = re.compile(r"<pre><code[^>]*>(.*?)\n?</code></pre>", re.DOTALL)
# A linked style sheet is removed unread, so nothing is ever fetched.
_INLINER = CSSInliner(link_tags="remove", keep_uninlined_css="none", keep_classes=False)


def bundle(post: Post, overrides: Path | None, look: Look) -> Bundle:
    """The pictures are inside the page, since a pasted address of a file leads nowhere."""
    files = {name: post.read_picture(name) for name in pictures_in(markdown_of(post)).values()}
    text = text_of(post, overrides, look, lambda picture: data_address(*fitted_picture(picture)))
    page = render("wechat.html", overrides, post=post, text=text, limits=LIMITS)
    lengths = {"title": len(post.title), "description": len(post.description), "text": len(text.striptags())}
    notes = [too_long(part, length) for part, length in lengths.items() if length > LIMITS[part]]
    if post.cover:
        files["cover.jpg"] = fitted_cover(post.read_picture(post.cover))
    return Bundle("index.html", files | {"index.html": page.encode()}, notes=notes)


def too_long(part: str, length: int) -> str:
    return f"the {part} has {length:,} characters, and WeChat allows {LIMITS[part]:,}"


def markdown_of(post: Post) -> str:
    """WeChat shows a cover only in lists of articles. One with a caption stays in the text too, above its credit."""
    return post.markdown if post.cover_caption else post.without_cover


def text_of(
    post: Post, overrides: Path | None, look: Look, address_of: Callable[[bytes], str] = lambda _: ""
) -> Markup:
    """`address_of` says where readers find a picture."""
    markdown, logo = markdown_of(post), page_logo(look)
    images = {address: address_of(post.read_picture(name)) for address, name in pictures_in(markdown).items()}
    html = to_html(markdown, images=images, widths=post.portrait_widths(), links=False)
    notes = [_for_the_editor(note.html) for note in html.notes]
    shown = logo and {"address": address_of(logo.png), "width": logo.width}
    text = render("wechat-text.html", overrides, post=post, body=_for_the_editor(html.body), notes=notes, logo=shown)
    accent = look.color and legible_on(_TINT, look.color)
    style = render("wechat.css", overrides, accent=accent, side="right" if post.is_right_to_left else "left")
    return Markup(_INLINER.inline_fragment(text, style))


def fitted_picture(data: bytes) -> tuple[str, bytes]:
    """Its kind, "png" or "jpeg", and its bytes. WeChat takes no other, and none of a megabyte."""
    if len(data) < PICTURE_BYTES and data.startswith((b"\x89PNG", b"\xff\xd8")):
        return "png" if data.startswith(b"\x89PNG") else "jpeg", data
    return "jpeg", as_jpeg(data)


def as_jpeg(data: bytes) -> bytes:
    """Upright, and of less than a megabyte."""
    picture = _open(data, "a picture in the text")
    picture.thumbnail((1600, 8000))
    while len(smaller := _jpeg(picture)) >= PICTURE_BYTES:
        picture = ImageOps.scale(picture, 0.8)
    return smaller


def _for_the_editor(html: str) -> Markup:
    def code(found: re.Match[str]) -> str:
        # The editor folds line ends and runs of spaces, even in code.
        lines = re.sub(r"(?m)^ +| {2,}", lambda run: "&nbsp;" * len(run[0]), found[1].expandtabs(4))
        return "<pre>" + lines.replace("\n", "<br />") + "</pre>"

    # A line end between list items becomes an empty item there.
    return Markup(re.sub(r"(?<=>)\n(?=</?(li|[ou]l)\b)", "", _CODE.sub(code, html)))


def fitted_cover(data: bytes) -> bytes:
    """A card is cropped about its centre, and a taller picture nearer its top, where the heads are. A card of the
    first design, or a padded portrait, would lose words or a head, so its plain edges are widened."""
    picture = _open(data, "the cover")
    width, height = round(picture.width * COVER[1] / picture.height), COVER[1]
    ground = picture.crop((0, 0, 1, picture.height)).getcolors(1)
    if ground and height < width <= COVER[0]:
        fitted = Image.new("RGB", COVER, ground[0][1])
        is_padded = picture.crop((picture.width - 1, 0, picture.width, picture.height)).getcolors(1) == ground
        left = (COVER[0] - width) // 2 if is_padded else COVER[0] - width
        # Averaging four samples is as smooth as a filter, in half the time.
        fitted.paste(picture.resize((2 * width, 2 * height), Image.Resampling.NEAREST).reduce(2), (left, 0))
    else:
        is_tall = picture.height > 0.6 * picture.width
        fitted = ImageOps.fit(picture, COVER, Image.Resampling.HAMMING, centering=(0.5, 0.25 if is_tall else 0.5))
    return _jpeg(fitted)


def _jpeg(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=92)  # PNG takes ten times as long
    return file.getvalue()


def _open(data: bytes, name: str) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(data))
        ImageOps.exif_transpose(picture, in_place=True)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ArticleError(f"{name} is not a picture that can be read") from error
    if picture.mode == "RGB":
        return picture
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")
