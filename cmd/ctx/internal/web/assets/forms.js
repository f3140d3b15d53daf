// Forms that answer as one types. A form's data-part is fetched with its fields and put
// into the element that data-into names, and the address bar follows, so Back works.

import { announce, fetchPart } from "./parts.js";

// Keys that are pressed within this many milliseconds make one entry of the history.
const typingPause = 1500;

function enliven(form) {
  const into = document.getElementById(form.dataset.into);
  const typed = form.querySelector("input[type=search]");
  let underWay, loaded, lastKey = -Infinity, shown = fields().toString();

  function fields() {
    return new URLSearchParams([...new FormData(form)].filter(([, value]) => value !== ""));
  }

  async function load(parameters) {
    underWay?.abort();
    const mine = (underWay = new AbortController());
    shown = parameters.toString();
    into.ariaBusy = "true";
    const part = await fetchPart(form.dataset.part, parameters, mine.signal);
    if (mine !== underWay) return;
    into.ariaBusy = null;
    if (!part) return;
    into.replaceChildren(part);
    announce(into.querySelector("[data-summary]")?.dataset.summary ?? "");
    if (form.dataset.titled) document.title = `${typed.value || form.dataset.titled} · ctx`;
    form.dispatchEvent(new Event("answered"));
  }

  // Returns the address that shows what the form now holds.
  function address() {
    if (!("keepsAddress" in form.dataset)) return `${form.action}?${fields()}`.replace(/\?$/, "");
    const url = new URL(location.href);
    url.searchParams.delete(typed.name);
    if (typed.value) url.searchParams.set(typed.name, typed.value);
    return url;
  }

  form.addEventListener("input", (event) => {
    loaded = load(fields());
    const isTyping = event.target === typed;
    if (isTyping && event.timeStamp - lastKey < typingPause) history.replaceState(history.state, "", address());
    else history.pushState(null, "", address());
    lastKey = isTyping ? event.timeStamp : -Infinity;
  });

  // Enter opens the first answer, or the one after that which it opened last.
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await loaded;
    const answers = [...into.querySelectorAll("li > a[href]")];
    answers[(answers.findIndex((answer) => answer.ariaCurrent) + 1) % answers.length]?.click();
  });

  into.addEventListener("click", async (event) => {
    const more = event.target.closest("a[data-longer]");
    if (!more) return;
    event.preventDefault();
    const place = [...into.querySelectorAll("[data-item]")].indexOf(more);
    history.replaceState(null, "", more.href);
    await load(new URL(more.href).searchParams);
    into.querySelectorAll("[data-item]")[place]?.focus();
  });

  addEventListener("popstate", () => {
    const wanted = new URLSearchParams(location.search);
    for (const field of form.elements) {
      if (field.type === "checkbox") field.checked = wanted.has(field.name);
      else field.value = wanted.get(field.name) ?? "";
    }
    lastKey = -Infinity;
    if (fields().toString() !== shown) loaded = load(wanted);
  });

  // What was typed while the page was still loading.
  if (typed && typed.value !== typed.defaultValue) typed.dispatchEvent(new Event("input", { bubbles: true }));
}

document.querySelectorAll("form[data-part]").forEach(enliven);
