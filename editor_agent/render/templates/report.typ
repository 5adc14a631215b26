// An article as a report. `publish/pdf.py` hands over the blocks of `publish/document.py`.
// Strings are only ever shown. An `eval` here would let an article run code, and an `import` could fetch a package.
#let article = json(bytes(sys.inputs.article))

#let text-width = 16cm
#let ink = rgb("#1f2126")
#let soft = rgb("#5c5f67")
#let hairline = 0.4pt + rgb("#c9c8c3")
#let tint = rgb("#f5f4f0")
#let accent = rgb(if article.accent == "" { "#a83a22" } else { article.accent })
#let brand = if article.color == "" { accent } else { rgb(article.color) }
#let heading-ink = if article.accent == "" { ink } else { accent }

#let is-cjk = article.language in ("zh", "ja", "ko")
#let fonts(latin) = (
  if is-cjk { (name: latin, covers: "latin-in-cjk") } else { latin },
  ..if article.is_right_to_left { ("DejaVu Sans", article.cjk_font) } else { (article.cjk_font, "DejaVu Sans") },
)
#let sans = fonts("Source Sans Pro")
#let has-serif = not (is-cjk or article.is_right_to_left)
#let line-start = if article.is_right_to_left { "right" } else { "left" }

// The Chinese font has no bold, so its letters get an outline.
#let bold(body) = {
  show regex("[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]+"): letters => context {
    text(stroke: 0.028em + text.fill, letters)
  }
  text(weight: "bold", body)
}

#let styled(span) = {
  let body = if "code" in span.styles { raw(span.text) } else { text(span.text) }
  if "strong" in span.styles { body = bold(body) }
  if "em" in span.styles { body = emph(body) }
  if "s" in span.styles { body = strike(body) }
  let is-address = span.link.contains(":") and span.link.len() <= 8000 // Typst refuses a longer one
  if is-address { link(span.link, body) } else { body }
}

#let spans(list) = for span in list {
  if span.type == "Text" {
    styled(span)
  } else if span.type == "Break" {
    linebreak()
  } else if span.type == "Picture" {
    box(image(span.file, alt: span.alt, width: span.width * 1pt))
  } else if span.is_first {
    [#sym.wj#footnote(spans(article.notes.at(span.note - 1)))#label("note-" + str(span.note))]
  } else {
    sym.wj // so that no line begins with a mark
    footnote(label("note-" + str(span.note)))
  }
}

#let cell-inset = 0.6em

// The least that a column needs: the width of its longest word.
#let least-width(cells) = {
  let words = cells.map(cell => cell.matches(regex("[^\s\p{Han}\p{Hiragana}\p{Katakana}]{1,32}"))).flatten()
  let longest = words.map(word => word.text).sorted(key: word => word.clusters().len()).at(-1, default: "")
  calc.max(measure(strong(longest)).width, 2em.to-absolute()) + 2.2 * cell-inset.to-absolute()
}

// The room that is left over goes to the columns with the longest cells. If there is none, the type gets smaller.
#let fitted-table(part) = context {
  let (header, ..rows) = part.rows
  let words(cell) = cell.map(span => span.at("text", default: "[1]")).sum(default: "")
  let columns = range(header.len()).map(place => part.rows.map(row => words(row.at(place))))
  let needs = columns.map(least-width)
  let shares = columns.map(cells => calc.clamp(calc.max(..cells.map(str.len)), 8, 60))
  let scale = calc.min(1, text-width / needs.sum())
  let spare = text-width - scale * needs.sum()
  let sides = ("left": left, "center": center, "right": right)
  let has-footnote = header.flatten().any(span => span.at("is_first", default: false)) // it would be made again
  set text(size: scale * 1em)
  table(
    columns: needs.zip(shares).map(((need, share)) => (scale * need + spare * share / shares.sum()).pt() * 1fr),
    align: part.sides.map(side => sides.at(side, default: start)),
    inset: (x: cell-inset, y: 0.65em),
    stroke: (_, row) => if row <= rows.len() { (bottom: if row == 0 { 0.8pt + heading-ink } else { hairline }) },
    table.header(repeat: not has-footnote, ..header.map(cell => bold(spans(cell)))),
    ..for row in rows { row.map(spans) },
    ..if part.source != () {
      let source = text(size: 8.5pt, fill: soft, spans(part.source))
      (table.footer(repeat: false, table.cell(colspan: header.len(), align: start, source)),)
    },
  )
}

#let report-table(part) = {
  set text(font: sans, size: 9.5pt, number-width: "tabular")
  set par(justify: false, leading: 0.55em)
  let length = part.rows.flatten().map(span => span.at("text", default: "").len()).sum(default: 0)
  let is-short = part.rows.len() <= 7 and length < 1500
  block(above: 1.5em, below: 1.6em, breakable: not is-short, fitted-table(part))
}

#let blocks(parts) = for part in parts {
  if part.type == "Paragraph" {
    par(spans(part.spans))
  } else if part.type == "Heading" {
    heading(level: part.level, spans(part.spans))
  } else if part.type == "Figure" {
    figure(spans((part.picture,)), caption: if part.caption != () { spans(part.caption) })
  } else if part.type == "Code" {
    raw(part.text, block: true)
  } else if part.type == "Rule" {
    line(length: 100%, stroke: hairline)
  } else if part.type == "Table" {
    report-table(part)
  } else if part.type == "Quote" {
    quote(block: true, blocks(part.blocks))
  } else {
    let items = part.items.map(item => [#spans(item.spans)#blocks(item.blocks)])
    if part.start == none { list(tight: false, ..items) } else { enum(tight: false, start: part.start, ..items) }
  }
}

#set document(
  title: article.title,
  author: if article.author == "" { () } else { article.author },
  description: article.description,
  keywords: article.tags,
  date: datetime(..article.date),
)
#set text(
  font: if has-serif { fonts("Libertinus Serif") } else { sans },
  size: if has-serif { 11.5pt } else { 10.5pt },
  fill: ink,
  lang: article.language,
  region: article.region,
  dir: if article.is_right_to_left { rtl } else { ltr },
)
#set par(justify: true, leading: if has-serif { 0.68em } else { 0.95em }, spacing: if has-serif { 1.2em } else { 1.5em })
#set page(paper: "a4", margin: (x: (21cm - text-width) / 2, top: 2.4cm, bottom: 2.6cm), footer: context {
  set text(font: sans, size: 8.5pt, fill: soft)
  set par(justify: false, leading: 0.5em)
  let running-title = if here().page() > 1 { block(height: 2.6em, clip: true, inset: (top: 0.3em), article.title) }
  let number = pad(top: 0.3em, text(dir: ltr, counter(page).display("1 / 1", both: true)))
  grid(columns: (1fr, auto), column-gutter: 2em, running-title, number)
})

#show title: it => block(below: 1.1em, text(font: sans, size: 23pt, par(justify: false, leading: 0.5em, bold(it.body))))
#show heading: it => {
  set text(font: sans, size: (14.5pt, 12pt, 11pt).at(it.level - 1), fill: heading-ink)
  set par(justify: false)
  block(above: 1.7em, below: 0.9em, sticky: true, bold(it.body))
}
// A long word may break anywhere, or it would run off the page. An address breaks at its slashes.
#show regex("[!-.0-~]{33,}"): word => word.text.clusters().map(box).join()
#show link: set text(fill: accent)
#set list(indent: 0.6em, spacing: 0.9em, marker: ([•], [–]))
#set enum(indent: 0.6em, spacing: 0.9em)
#show quote: it => block(
  width: 100%,
  inset: (y: 0.3em) + ((line-start): 1.1em),
  stroke: ((line-start): 2pt + accent),
  text(fill: soft, it.body),
)
#show raw: set text(font: ("DejaVu Sans Mono", article.cjk_font), dir: ltr)
#show raw.where(block: true): it => block(width: 100%, inset: 1em, radius: 3pt, fill: tint, {
  set par(justify: false)
  align(left, it)
})
#set figure(numbering: none, gap: 0.8em)
#show figure: set block(above: 1.6em, below: 1.8em)
#show figure.caption: set text(font: sans, size: 9pt, fill: soft)
#show figure.caption: set par(justify: false, leading: 0.55em)

// Brackets keep a mark apart from a figure before it, and from the next mark.
#set footnote(numbering: "[1]")
#set super(typographic: false, size: 0.68em)
#show footnote: set text(font: sans, fill: accent)
#set footnote.entry(separator: line(length: 25%, stroke: hairline), clearance: 1.4em, gap: 0.6em)
#show footnote.entry: it => {
  set text(font: sans, size: 8.5pt, fill: soft)
  set par(justify: false, leading: 0.55em)
  let number = counter(footnote).at(it.note.location()).first()
  grid(columns: (2.2em, 1fr), link(it.note.location(), numbering("[1]", number)), it.note.body)
}

#if article.logo != none { block(below: 1.8em, spans((article.logo,))) }
#title(article.title)
#text(font: sans, size: 9.5pt, fill: soft, article.byline)
#block(above: 1em, below: 1.6em, line(length: 100%, stroke: 1.5pt + brand))

#blocks(article.blocks)

#block(above: 2em, text(font: sans, size: 9pt, fill: soft, article.notice))
