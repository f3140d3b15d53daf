// A session's page: going to an event, the outline, find, sub-agents in place, and following a live session.

import { announce, fetchPart } from "./parts.js";
import { Stretches } from "./stretches.js";

const followEvery = 1000; // milliseconds

const side = document.getElementById("side");
const toggle = document.querySelector(".side-toggle");
const main = document.querySelector("main[data-steps]"); // the view of changes has none

toggle.addEventListener("click", () => (toggle.ariaExpanded = toggle.ariaExpanded === "false"));
side.addEventListener("click", (event) => {
  if (event.target.closest("li > a")) toggle.ariaExpanded = "false";
});

side.querySelector(".copy")?.addEventListener("click", async ({ currentTarget: button }) => {
  const label = button.querySelector("span");
  label.textContent = await navigator.clipboard.writeText(button.dataset.copy).then(() => "Copied", () => "Not allowed");
  announce(label.textContent);
  setTimeout(() => (label.textContent = "Copy"), 1500);
});

const stretches = main && new Stretches(main, true);
const outline = document.getElementById("outline");
const sought = side.querySelector("input[name=find]");

// An id may be any prefix of an event's.
const eventOnPage = (id) => main.querySelector(`[id^="${CSS.escape(id)}"]`)?.closest(".step");

// Returns the step that shows an event, fetching its stretch if need be.
async function stepOf(id) {
  const present = eventOnPage(id);
  if (present) return present;
  const stretch = await stretches.open({ at: id });
  return stretch && (eventOnPage(id) ?? eventOnPage(stretch.dataset.target) ?? stretches.steps()[0]);
}

async function goTo(id) {
  const step = await stepOf(id);
  if (!step) return stretches.watch();
  main.querySelector(".target")?.classList.remove("target");
  step.classList.add("target");
  step.querySelector(":scope > details:first-child")?.setAttribute("open", "");
  step.scrollIntoView();
  if (document.activeElement !== sought) step.focus({ preventScroll: true });
  stretches.watch();
  if (step.querySelector(":scope > * .whole")) await stretches.complete(step); // what was found may be in the rest
  const found = rangesIn(step.querySelector(".inside"))[0]?.getBoundingClientRect();
  if (found?.bottom > innerHeight) scrollBy(0, found.top - innerHeight / 2);
}

// Shows where the reader was before leaving, or else what the address names.
async function arrive() {
  const place = history.state;
  const id = location.hash.slice(1);
  if (place?.step) {
    const step = await stepOf(place.step);
    if (step) scrollBy(0, step.getBoundingClientRect().top - place.top);
  } else if (id && id !== main.id) {
    return goTo(id);
  } else {
    scrollTo(0, new URLSearchParams(location.search).has("end") ? document.body.scrollHeight : 0);
  }
  stretches.watch();
}

// Notes the step at the top of the screen: in the history, in the outline, and for the other views.
async function notePlace() {
  const readingLine = document.querySelector(".bar").getBoundingClientRect().bottom + 60;
  const step = stretches.steps().find((each) => each.getBoundingClientRect().bottom > readingLine);
  if (!step) return;
  history.replaceState({ step: step.id, top: step.getBoundingClientRect().top }, "");
  for (const view of document.querySelectorAll("[data-keeps-place]")) view.hash = scrollY > 0 ? step.id : "";
  const sequence = Number(step.dataset.sequence);
  const [earlier, later] = ["first", "last"].map((end) => outline.querySelector(`li:${end}-child > button`)?.dataset.near);
  if (sequence < earlier || sequence > later) await loadOutline(sequence);
  const turn = [...outline.querySelectorAll("a")].findLast((link) => link.dataset.sequence <= sequence);
  if (turn && !turn.ariaCurrent) makeCurrent(turn);
}

function makeCurrent(link) {
  link.closest("ol").querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.ariaCurrent = "true";
  const list = link.closest(".lists"); // scrollIntoView could move the page too
  const top = link.getBoundingClientRect().top - list.getBoundingClientRect().top;
  if (top < 0 || top + link.offsetHeight > list.clientHeight) list.scrollTop += top - list.clientHeight / 3;
}

async function loadOutline(near) {
  const part = await fetchPart(outline.dataset.part, { near });
  if (part) outline.replaceChildren(part);
}

// Returns where the text that is sought occurs in an element.
function rangesIn(element) {
  const ranges = [];
  if (!sought.value.trim()) return ranges;
  const pattern = new RegExp(sought.value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode() && ranges.length < 2000) {
    for (const match of texts.currentNode.data.matchAll(pattern)) {
      const range = new Range();
      range.setStart(texts.currentNode, match.index);
      range.setEnd(texts.currentNode, match.index + match[0].length);
      ranges.push(range);
    }
  }
  return ranges;
}

function markFound() {
  CSS.highlights?.set("found", new Highlight(...rangesIn(main)));
}

async function openBranch(branch) {
  if (!branch.open || branch.querySelector(".steps")) return;
  const list = branch.appendChild(document.createElement("div"));
  list.className = "steps";
  list.dataset.steps = branch.dataset.branch;
  if (!(await new Stretches(list, false).open({}))) list.remove();
}

async function follow() {
  const wasAtEnd = scrollY + innerHeight > document.body.scrollHeight - 120;
  const scrolled = scrollY;
  if (!document.hidden && (await stretches.follow())) {
    if (wasAtEnd && scrollY >= scrolled) scrollTo(0, document.body.scrollHeight);
    await loadOutline(stretches.steps().at(-1)?.dataset.sequence ?? 0);
    notePlace();
  }
  setTimeout(follow, followEvery);
}

if (main) {
  history.scrollRestoration = "manual"; // the same offset may hold other steps by then
  let settling;
  addEventListener("scroll", () => {
    clearTimeout(settling);
    settling = setTimeout(notePlace, 100);
  });
  // A link to an event of the page gets an entry in the history, as the browser would give it.
  document.querySelector(".session").addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || link.closest(".branch")) return;
    event.preventDefault();
    const url = new URL(link.href);
    ["at", "end", "from", "before", "whole"].forEach((name) => url.searchParams.delete(name));
    history.pushState(null, "", url);
    if (link.closest(".lists")) makeCurrent(link);
    goTo(link.hash.slice(1));
  });
  addEventListener("popstate", arrive);
  outline.addEventListener("click", (event) => event.target.dataset.near && loadOutline(event.target.dataset.near));
  main.addEventListener("toggle", ({ target }) => target.dataset.branch && openBranch(target), true);
  main.addEventListener("error", ({ target }) => (target.alt = "An image whose original is not kept"), true);
  main.addEventListener("changed", markFound);
  sought.form.addEventListener("answered", markFound);
  arrive().then(notePlace).then(() => setTimeout(follow, followEvery));
}
