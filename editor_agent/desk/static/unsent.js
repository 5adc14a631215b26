// Words in a box that have not been sent. They stay with the tab, so a search, a link or a reload loses none.

const boxesOf = (form) => [...form.querySelectorAll("input:not([type=hidden]), textarea")];
const keyOf = (box) => `${location.pathname} ${box.name}`;
const valueOf = (box) => (box.type === "checkbox" ? (box.checked ? "on" : "") : box.value);

export function fill(box, value) {
  if (box.type === "checkbox") box.checked = Boolean(value);
  else box.value = value;
  remember(box);
}

function remember(box) {
  if (valueOf(box)) sessionStorage.setItem(keyOf(box), valueOf(box));
  else sessionStorage.removeItem(keyOf(box));
}

// Gives a function that empties the boxes once they are sent, unless more was typed in the meantime.
export function sending(form) {
  const boxes = boxesOf(form);
  const sent = boxes.map(valueOf);
  return () => {
    if (boxes.every((box, place) => valueOf(box) === sent[place])) boxes.forEach((box) => fill(box, ""));
  };
}

for (const form of document.querySelectorAll("form[data-keep]")) {
  for (const box of boxesOf(form)) {
    fill(box, valueOf(box) || (sessionStorage.getItem(keyOf(box)) ?? ""));
    if (valueOf(box)) box.closest("details")?.setAttribute("open", "");
  }
  form.addEventListener("input", ({ target }) => remember(target));
}
