// A page shows before its modules have run. What is pressed in that time is held, and done once they have.

{
  const held = new Map();
  const early = new AbortController();
  const hold = (event, target, replay) => {
    event.preventDefault();
    held.set(target, replay);
  };
  const onSubmit = (event) => hold(event, event.target, () => event.target.requestSubmit());
  const onClick = (event) => {
    const target = event.target.closest("button:not(form *), .sentence");
    if (target) hold(event, target, () => target.click());
  };
  addEventListener("submit", onSubmit, { signal: early.signal });
  addEventListener("click", onClick, { signal: early.signal });
  addEventListener("DOMContentLoaded", () => {
    early.abort();
    for (const replay of held.values()) replay();
  });
}
