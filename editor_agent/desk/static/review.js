// An article under review: choosing sentences, the side panel, and the chat.

import { $, $$, complain, element, follow, refresh, say, send, shown, toolCalls } from "./desk.js";
import { cancel, edit } from "./editing.js";
import { fill, sending } from "./unsent.js";

const [side, chat, form] = [$(".side"), $("#chat"), $("#say")];
const toEnd = () => ($("#log").scrollTop = $("#log").scrollHeight);

function show(name) {
  side.classList.add("open"); // on a phone it is a sheet that slides over the article
  for (const tab of $$("[role=tab]")) {
    const panel = tab.getAttribute("aria-controls");
    tab.setAttribute("aria-selected", panel === name);
    $(`#${panel}`).hidden = panel !== name;
  }
  if (name === "chat") toEnd();
}

let chosen; // it may have left the page in a refresh
let focused;

function mark(sentence) {
  const { n } = sentence.dataset;
  chosen = $(`.sentence[data-n="${n}"]`);
  for (const each of $$(".sentence")) each.classList.toggle("chosen", each.dataset.n === n);
  for (const proof of $$(".proof")) proof.hidden = proof.id !== `proof-${n}`;
}

function choose(sentence) {
  mark(sentence);
  show("evidence");
  sentence.scrollIntoView({ block: "nearest" });
}

function goTo(sentence) {
  sentence.focus({ preventScroll: true });
  choose(sentence);
}

document.addEventListener("focusin", ({ target }) => {
  focused = target;
  if (target.matches(".sentence")) mark(target);
});

// The chosen sentence is the nearest with the same words, or else the one that now has its number.
document.addEventListener("refreshed", () => {
  if (!chosen) return;
  const hadFocus = focused === chosen && !chosen.isConnected && document.activeElement === document.body;
  const distance = (each) => Math.abs(each.dataset.n - chosen.dataset.n);
  const sentences = $$(".sentence[tabindex]").sort((a, b) => distance(a) - distance(b));
  mark(sentences.find((each) => each.textContent === chosen.textContent) ?? sentences[0]);
  if (hadFocus) chosen.focus({ preventScroll: true });
});

document.addEventListener("click", ({ target }) => {
  const [sentence, tab] = [target.closest(".sentence"), target.closest("[role=tab]")];
  if (sentence) choose(sentence);
  else if (tab) show(tab.getAttribute("aria-controls"));
  else if (target.id === "close") side.classList.remove("open");
  else if (target.id === "doubt") goTo(nextDoubt($(".chosen[tabindex]")));
  else if (target.matches("[data-example]")) {
    fill(form.prompt, [form.prompt.value.trim(), target.textContent].filter(Boolean).join("\n"));
    form.prompt.focus();
  }
});

// From the chosen sentence onwards, and round again from the top.
function nextDoubt(current) {
  const sentences = $$(".sentence[tabindex]");
  const onwards = [...sentences.slice(sentences.indexOf(current) + 1), ...sentences];
  return onwards.find((each) => each.matches(":is(.unsupported, .flagged, .unchecked):not(pre *)"));
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape" && $(".editor")) return cancel();
  if (target.closest(".editor")) return;
  if (target.matches("textarea")) {
    if (key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    return form.requestSubmit();
  }
  const onSentence = target.matches(".sentence");
  const sentences = $$(".sentence[tabindex]");
  const current = onSentence ? target : $(".chosen[tabindex]");
  const place = sentences.indexOf(current);
  if (key === "Escape") side.classList.remove("open");
  if (key === "e" && current) {
    event.preventDefault();
    return edit(current.closest(".part"));
  }
  const step = { j: 1, k: -1, ...(onSentence && { ArrowDown: 1, ArrowUp: -1, Enter: 0, " ": 0 }) }[key];
  const next = key === "n" ? nextDoubt(current) : sentences[place + step];
  if (!next) return;
  event.preventDefault();
  goTo(next);
});

// Says whether the request was answered.
async function listen() {
  const turn = $("#log").appendChild(element("div", "turn"));
  let failure;
  new MutationObserver(toEnd).observe(turn, { childList: true, subtree: true });
  const handlers = {
    ...toolCalls(turn),
    content(text) {
      if (!turn.lastChild?.matches(".answer")) turn.append(element("div", "answer streaming"));
      turn.lastChild.append(text);
    },
    retry: (text) => turn.append(element("p", "hint", text)),
    unreachable: (text) => text && say(text),
    error: (cause) => (failure = cause),
  };
  await follow(chat.dataset.url, handlers, 150).catch(complain);
  turn.classList.remove("turn");
  await refresh().catch(complain);
  if (failure) $("#log").append(element("p", "banner failed reason", failure));
  return !failure;
}

async function whileBusy(work) {
  chat.dataset.busy = "";
  await work().catch(complain);
  delete chat.dataset.busy;
  toEnd();
}

form?.addEventListener("submit", (event) => {
  event.preventDefault();
  const prompt = form.prompt.value.trim();
  if (!prompt || "busy" in chat.dataset) return;
  whileBusy(async () => {
    const empty = sending(form);
    await send("POST", `${chat.dataset.url}?after=0`, { ...shown(), prompt });
    empty();
    $(".opening")?.remove();
    $("#log").append(element("p", "request", prompt));
    const isAnswered = await listen();
    if (!isAnswered && !form.prompt.value) fill(form.prompt, prompt);
  });
});

// With this in its address, the article keeps its number in the queue once it is approved.
const { counted } = $(".review").dataset;
if (counted) history.replaceState(null, "", `?counted=${counted}${location.hash}`);

if ("busy" in chat.dataset) {
  show("chat");
  whileBusy(listen);
}
if ("update" in chat.dataset) show("chat"); // where its difference is
