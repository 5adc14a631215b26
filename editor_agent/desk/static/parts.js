// The parts of the article on the page, and where one of them stands after the article has changed.

import { $, $$ } from "./desk.js";

// Each part has its box on the page, its name in a request, and its Markdown.
export function parts() {
  const lines = $("#sheet").dataset.markdown.split("\n");
  return $$(".part").map((box) => {
    const name = box.dataset.part;
    if ("text" in box.dataset) return { box, name, text: box.dataset.text.trim(), isField: true };
    const [first, last] = name.split("-").map(Number);
    return { box, name, first, last, text: lines.slice(first, last).join("\n").trimEnd() };
  });
}

const blocks = (all) => all.filter((part) => !part.isField);
const withText = (all, text) => blocks(all).filter((part) => part.text === text);

// `part` is one of `before`. Gives what stands in its place now, and its fate: "same", "changed" or "gone".
// For one that has gone, that is the block before its place, if there is any.
export function whereNow(part, before) {
  const now = parts();
  if (part.isField) {
    const field = now.find((each) => each.name === part.name);
    return { part: field, fate: field.text === part.text ? "same" : "changed" };
  }
  const same = counterpart(part, before, now);
  if (same) return { part: same, fate: "same" };
  const earlier = blocks(before).slice(0, blocks(before).indexOf(part));
  const previous = earlier.map((each) => counterpart(each, before, now)).findLast(Boolean);
  const known = blocks(before).map((each) => counterpart(each, before, now));
  const onwards = blocks(now).slice(blocks(now).indexOf(previous) + 1);
  const end = onwards.findIndex((each) => known.includes(each));
  const unknown = end < 0 ? onwards : onwards.slice(0, end);
  const [nearest] = unknown.sort((a, b) => likeness(b.text, part.text) - likeness(a.text, part.text));
  return nearest ? { part: nearest, fate: "changed" } : { part: previous, fate: "gone" };
}

// Blocks with the same text can be told apart only while there are as many of them as there were.
function counterpart(part, before, now) {
  const [were, are] = [withText(before, part.text), withText(now, part.text)];
  return were.length === are.length ? are[were.indexOf(part)] : undefined;
}

// By pairs of letters, which serves Chinese as well as English.
function likeness(one, other) {
  const pairs = (text) => new Set([...text].map((letter, place, all) => letter + all[place + 1]));
  const [ours, theirs] = [pairs(one), pairs(other)];
  return [...ours].filter((pair) => theirs.has(pair)).length / (ours.size + theirs.size);
}

// The blocks that `text` became when it was saved near line `first`, as one part.
export function asSaved(text, first) {
  const all = parts();
  const lines = $("#sheet").dataset.markdown.split("\n");
  const height = text.split("\n").length;
  const starts = blocks(all).filter((each) => lines.slice(each.first, each.first + height).join("\n") === text);
  const [start] = starts.sort((a, b) => Math.abs(a.first - first) - Math.abs(b.first - first));
  if (!start) return undefined;
  const inside = blocks(all).filter((each) => each.first >= start.first && each.first < start.first + height);
  const last = start.first + height;
  return { ...start, text, last, name: `${start.first}-${last}`, boxes: inside.map((each) => each.box) };
}

// Whether the article has the words that were saved in `part`. Another program may have saved over them.
export function stands(text, part) {
  const letters = (words) => words.replace(/[\s\p{C}]/gu, "");
  const place = part?.isField ? whereNow(part).part.text : $("#sheet").dataset.markdown;
  return letters(place).includes(letters(text));
}
