// The keys of every page: "/" finds, "j" and "k" move through the items, and Enter opens one.

const isShown = (element) => element.checkVisibility();

// Returns the item after or before the focused one. If that is off the screen, it is the first that is on it.
function neighbour(way) {
  const items = [...document.querySelectorAll("[data-item]")].filter(isShown);
  const covered = [...document.querySelectorAll(".menu, .bar")].at(-1).getBoundingClientRect().bottom;
  const isOnScreen = (item) => item.getBoundingClientRect().bottom > covered && item.getBoundingClientRect().top < innerHeight;
  const current = document.activeElement.closest("[data-item]");
  if (current && isOnScreen(current)) return items[items.indexOf(current) + way];
  return items.find(isOnScreen) ?? items[0];
}

function move(way) {
  const item = neighbour(way);
  item?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: item.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
}

function find() {
  const field = document.querySelector("input[type=search]");
  if (!field) return location.assign(document.querySelector(".menu nav a").href);
  if (!isShown(field)) document.querySelector(".side-toggle").click();
  field.focus();
  field.select();
}

// A page may open with its field already focused. A "/" as the first key then means "find", and is not typed.
let isFirstKey = true;

// Returns what a key does where it was pressed, if anything.
function actionOf({ key, target }) {
  if (target.matches("input[type=search]")) {
    if (key === "/" && isFirstKey && target.autofocus && !target.value) return find;
    return { Escape: () => target.blur(), ArrowDown: () => move(1) }[key];
  }
  if (target.matches("select")) return undefined;
  if (key === "Enter" && target.matches(".step")) {
    return () => target.querySelector(":scope > details > summary, :scope > header > .permalink").click();
  }
  if (target.matches("a[data-item]") && key.startsWith("Arrow")) {
    return { ArrowDown: () => move(1), ArrowUp: () => move(-1) }[key];
  }
  return { "/": find, j: () => move(1), k: () => move(-1) }[key];
}

addEventListener("keydown", (event) => {
  const action = event.ctrlKey || event.metaKey || event.altKey || event.isComposing ? undefined : actionOf(event);
  if (event.key !== "Shift") isFirstKey = false; // which "/" needs on many keyboards
  if (action) {
    event.preventDefault();
    action();
  }
});
