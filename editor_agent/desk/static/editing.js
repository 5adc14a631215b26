// Editing one part of an article in place. Typed words leave the page only when they are saved, or given up on purpose.

import { $, $$, element, refresh, say, send, shown, submitting, waiting } from "./desk.js";
import { asSaved, parts, stands, whereNow } from "./parts.js";

const words = $(".review").dataset;
const TRIES = 3;
let { version } = shown();

// The open pencil: its `form`, the `part` that Save replaces, and that part's `fate`, as `whereNow` gives them.
let pencil;

const typed = () => pencil.form.text.value;
const tidy = (text) => text.replace(/^\n+/, "").trimEnd();
const isChanged = () => pencil.fate !== "same" || tidy(typed()) !== pencil.part.text;
const isSaving = () => Boolean(pencil.form.ariaBusy);
const boxesOf = (part) => part?.boxes ?? [part?.box ?? $("[data-part=title]")];

export function edit(box) {
  if (pencil) return pencil.form.text.focus();
  const form = $("#editor").content.firstElementChild.cloneNode(true);
  const part = parts().find((each) => each.box === box);
  const sentence = $$(".sentence[tabindex]", box).findIndex((each) => each.matches(".chosen"));
  pencil = { form, sentence };
  form.text.value = part.text;
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    cancel();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submitting(form, () => save(event.submitter?.name === "add"));
  });
  $(".side").classList.remove("open"); // on a phone it would cover the box
  seat({ part, fate: "same" });
}

// In the place of its part, or below the text that has taken that place.
function seat({ part, fate }) {
  const { form } = Object.assign(pencil, { part, fate });
  const boxes = boxesOf(part);
  boxes.at(-1).after(form);
  for (const box of boxes) box.hidden = fate === "same";
  boxes[0].classList.toggle("rival", fate === "changed");
  for (const each of $$("[data-fate]", form)) each.hidden = each.dataset.fate !== fate;
  form.add.hidden = fate !== "changed" || Boolean(part.isField);
  form.text.focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
}

function close() {
  const { form, part, sentence } = pencil;
  const boxes = boxesOf(part);
  pencil = undefined;
  form.remove();
  for (const box of boxes) {
    box.hidden = false;
    box.classList.remove("rival");
  }
  const sentences = boxes.flatMap((box) => $$(".sentence[tabindex]", box));
  const place = sentences[sentence] ?? sentences[0] ?? $(".pencil", boxes[0]);
  place.focus({ preventScroll: true });
  return sentences;
}

export function cancel() {
  if (!pencil || isSaving()) return;
  if (isChanged() && !confirm(words.discard)) return pencil.form.text.focus();
  close();
}

// What the page showed until now, for `whereNow`. Several blocks that were saved as one part count as one.
function partsBefore() {
  const { part } = pencil;
  const others = boxesOf(part).slice(1);
  const kept = parts().filter((each) => !others.includes(each.box));
  return kept.map((each) => (each.box === part?.box ? part : each));
}

// Shows the article as it now is, with the pencil in it. Says whether it had changed.
async function catchUp(find) {
  const [before, old] = [partsBefore(), shown().version];
  await refresh({ underPencil: true });
  if (!pencil.form.isConnected) seat(find(before));
  return shown().version !== old;
}

function followed(before) {
  const { part, fate } = pencil;
  if (!part) return { fate };
  const joined = part.boxes?.length > 1 && asSaved(part.text, part.first);
  const found = joined ? { part: joined, fate: "same" } : whereNow(part, before);
  if (fate === "gone") return { part: found.part, fate };
  return found.fate === "same" ? { part: found.part, fate } : found;
}

function request(text, isAdded) {
  const { part, fate } = pencil;
  if (part) return { part: part.name, text: isAdded || fate === "gone" ? `${part.text}\n\n${text}` : text };
  const top = parts().find((each) => !each.isField);
  return { part: top?.name ?? "0-1", text: `${text}\n\n${top?.text ?? ""}` };
}

async function save(isAdded) {
  for (let tries = 1; ; tries += 1) {
    const [sent, { fate, part }] = [typed(), pencil];
    let answer;
    try {
      answer = await send("POST", pencil.form.dataset.url, { ...shown(), ...request(sent, isAdded) });
    } catch (error) {
      if (error.status !== 409 || !(await catchUp(followed)) || tries === TRIES) throw error;
      if (pencil.fate === fate && (fate === "gone" || pencil.part.text === part.text)) continue;
      if (fate === "changed") say(words.changed);
      return; // the editor must see the new text before it is replaced
    }
    const { notice } = await answer.json();
    if (notice) say(notice);
    return afterSaving(sent);
  }
}

async function afterSaving(sent) {
  const { part } = pencil;
  await catchUp((before) => {
    if (!stands(sent, part)) return followed(before);
    const saved = part?.isField ? whereNow(part, before).part : sent.trim() && asSaved(tidy(sent), part?.first ?? 0);
    return saved ? { part: saved, fate: "same" } : followed(before);
  });
  if (!stands(sent, part)) return say(words.overwritten);
  if (typed() !== sent) return say(words.typedSince);
  const doubted = close().find((each) => each.matches(".unsupported"));
  doubted?.focus({ preventScroll: true });
  doubted?.click();
}

function addPencils() {
  for (const part of $$(".part:not(:has(.pencil))")) {
    const button = Object.assign(element("button", "pencil"), { title: words.edit, ariaLabel: words.edit });
    part.appendChild(button).addEventListener("click", () => edit(part));
  }
}

document.addEventListener("refreshed", () => {
  if (version !== shown().version && !waiting && !$("[data-busy]")) say(words.changed);
  ({ version } = shown());
  addPencils();
});

// Approve, Remove and the chat would act on a text that lacks the typed words.
function holdBack(event) {
  if (!pencil || event.target === pencil.form) return;
  event.preventDefault();
  event.stopPropagation();
  say(words.pencilOpen);
  pencil.form.text.focus();
}
addEventListener("submit", holdBack, true);
addEventListener("beforeunload", (event) => pencil && isChanged() && event.preventDefault());
addPencils();
