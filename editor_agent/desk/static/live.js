// An article being written. The events always start from the first, so a reopened page catches up.

import { $, $$, element, follow, toolCalls } from "./desk.js";

const stages = $$("[data-stage]");
const drafts = [];
const sections = new Map();
let cost = 0;

function reach(place) {
  stages.forEach((stage, i) => {
    stage.classList.toggle("past", i < place);
    stage.classList.toggle("now", i === place);
  });
}

function card(kind, top, html) {
  const made = element("article", `card ${kind}`, top);
  made.insertAdjacentHTML("beforeend", html); // rendered and escaped by the server, like the article itself
  return made;
}

function end(shown) {
  $("#live").classList.add("over");
  for (const part of $$("#hint, #stop, #stopping, #retrying")) part.hidden = true;
  shown.hidden = false;
}

const handlers = {
  ...toolCalls($("#calls")),
  stage: (name) => reach(stages.findIndex((stage) => stage.dataset.stage === name)),
  notice: (text) => $("#calls").append(element("p", "hint", text)),
  retry: (text) => Object.assign($("#retrying"), { textContent: text, hidden: false }),
  unreachable: (text) => Object.assign($("#unreachable"), { textContent: text, hidden: !text }),
  draft({ place, html }) {
    drafts[place] = card("draft", element("span", "badge unchecked", $("#sections").dataset.draft), html);
    $("#sections").replaceChildren(...drafts.filter(Boolean));
  },
  section({ heading, html }) {
    sections.set(heading, card("", heading && element("h3", "", heading), html));
    $("#sections").replaceChildren(...sections.values());
  },
  usage(usage) {
    cost += usage.cost ?? NaN;
    $("#spent").textContent = cost ? `$${cost.toFixed(4)}` : "";
    $("#retrying").hidden = true;
  },
  done() {
    reach(stages.length);
    end($("#done"));
  },
  error(cause) {
    $("#stopped .reason").textContent = cause;
    end($("#stopped"));
  },
};

follow($("#live").dataset.events, handlers, 500);
