"""Articles for the publishing tests, and what a person does to them."""

import pypdfium2
from lxml import html
from PIL import Image

from editor_agent.assignment import assign
from editor_agent.publish.export import export
from editor_agent.settings import Settings
from tests.samples import make_article, shelve

AWKWARD = '<script>alert(1)</script> & "x": {{< y >}} {% z %} [gallery] *a* \\n #1'
CREDIT = "File picture: The quay, 2017. Ann Lee, CC BY 4.0, Wikimedia Commons."
CREDIT_LINKS = ["https://commons.example/File:Quay.jpg", "https://licences.example/by/4.0"]
CAPTION = "*File picture: The quay, 2017. [Ann Lee]({}), [CC BY 4.0]({}), Wikimedia Commons.*".format(*CREDIT_LINKS)


def add(outputs, topic="The harbour", *args, front=None, **fields):
    return shelve(outputs, make_article(topic, *args, assignment=assign(topic, front=front), **fields))


def edit(outputs, slug, old, new, approve=True):
    text = outputs.text(slug)
    assert old in text
    if approve:
        outputs.update(outputs.load(slug), text.replace(old, new), was=text)
    else:
        (outputs.path / slug / "index.md").write_text(text.replace(old, new), "utf-8")


def illustrate(outputs, slug, caption=CAPTION):
    """A photograph as the cover, red at its top, and a portrait in the text. Both have the caption."""
    cover = Image.effect_noise((12, 9), 20).resize((1200, 900)).convert("RGB")
    cover.paste("red", (0, 0, 1200, 150))
    cover.save(outputs.path / slug / "cover.png")
    Image.new("RGB", (600, 880), "navy").save(outputs.path / slug / "picture-1.jpg")
    [line] = [line for line in outputs.text(slug).split("\n") if line.endswith("(cover.png)")]
    edit(outputs, slug, line, f"![The quay](cover.png)\n{caption}")
    edit(outputs, slug, "## Traffic", f"## Traffic\n\n![A pilot](picture-1.jpg)\n{caption}")
    return slug


def run_export(kind, outputs, path, env=None, **options):
    return {outcome.slug: outcome for outcome in export(kind, path, Settings.load(env or {}), outputs, **options)}


def read_page(path):
    return html.fromstring(path.read_text("utf-8"))


def pages_of(site, slug):
    with pypdfium2.PdfDocument(site / slug / f"{slug}.pdf") as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
