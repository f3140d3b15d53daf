// Keeps a few stretches of a session on the page, however long the session is: the
// next is fetched as the reader nears it, and the furthest is dropped.

import { fetchPart, showFailure } from "./parts.js";

const mostStretches = 6;

export class Stretches {
  // list has the address of its session's steps in data-steps. Only one that scrolls fetches by itself.
  constructor(list, scrolls) {
    this.list = list;
    const fetchNear = (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => this.extend(entry.target));
    this.watcher = scrolls ? new IntersectionObserver(fetchNear, { rootMargin: "1200px" }) : null;
    list.addEventListener("click", (event) => {
      const link = event.target.closest("a.more");
      if (link?.closest(".steps") !== list) return;
      event.preventDefault();
      if (link.matches(".whole")) this.complete(link.closest(".step"));
      else this.extend(link);
    });
  }

  async fetch(parameters) {
    const part = await fetchPart(this.list.dataset.steps, parameters);
    const stretch = part?.querySelector(".stretch");
    if (part && !stretch) showFailure(part);
    return stretch;
  }

  steps() {
    return [...this.list.querySelectorAll(":scope > .stretch > .step")];
  }

  // Call it once the page has scrolled to where it should be.
  watch() {
    this.watcher?.disconnect();
    for (const link of this.list.querySelectorAll(":scope > :first-child > .earlier, :scope > :last-child > .later")) this.watcher?.observe(link);
    this.list.dispatchEvent(new Event("changed"));
  }

  // Shows one stretch in place of all, and returns it.
  async open(parameters) {
    const turn = (this.turn = Symbol());
    this.list.ariaBusy = "true";
    const stretch = await this.fetch(parameters);
    if (turn !== this.turn) return null;
    this.list.ariaBusy = null;
    if (stretch) this.list.replaceChildren(stretch);
    return stretch;
  }

  // Adds the stretch that a link at either end leads to.
  async extend(link) {
    if (link.ariaBusy) return;
    link.ariaBusy = "true";
    const stretch = await this.fetch(new URL(link.href).searchParams);
    link.ariaBusy = null;
    const isEarlier = link.matches(".earlier");
    const neighbour = isEarlier ? this.list.firstElementChild : this.list.lastElementChild;
    if (!stretch || link.parentElement !== neighbour) return;
    const held = this.steps().find((step) => step.getBoundingClientRect().bottom > 0) ?? neighbour;
    const top = held.getBoundingClientRect().top;
    if (isEarlier) neighbour.before(stretch);
    else neighbour.after(stretch);
    const furthest = isEarlier ? this.list.lastElementChild : this.list.firstElementChild;
    const { top: farTop, bottom: farBottom } = furthest.getBoundingClientRect();
    const isOutOfReach = farBottom < -3 * innerHeight || farTop > 4 * innerHeight;
    if (this.list.childElementCount > mostStretches && isOutOfReach) furthest.remove();
    const moved = held.getBoundingClientRect().top - top; // none where the browser holds the place itself
    if (Math.abs(moved) >= 1) scrollBy(0, moved);
    this.watch();
  }

  // Fetches the rest of a step's long texts.
  async complete(step) {
    const whole = (await this.fetch({ whole: step.id, view: "" }))?.querySelector(".inside");
    if (whole) step.querySelector(".inside").replaceWith(whole);
    this.list.dispatchEvent(new Event("changed"));
  }

  // If the session's end is on the page, adds what has happened since, and reports whether anything has.
  async follow() {
    const last = this.list.lastElementChild;
    if (!last.querySelector(":scope > .end")) return false;
    const fresh = await this.fetch({ from: last.dataset.first, seen: last.dataset.version });
    if (!fresh || last !== this.list.lastElementChild) return false;
    const focused = document.activeElement;
    for (const step of fresh.querySelectorAll(":scope > .step")) {
      const old = document.getElementById(step.id);
      if (old?.dataset.state === step.dataset.state) step.replaceWith(old); // with whatever the reader has unfolded
      else if (old?.querySelector("details")?.open) step.querySelector("details").open = true;
    }
    last.replaceWith(fresh);
    focused.focus({ preventScroll: true });
    this.watch();
    return true;
  }
}
