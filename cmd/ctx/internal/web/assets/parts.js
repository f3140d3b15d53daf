// Fetches parts of a page. The server renders all HTML, so no script here builds any from text.

const notice = document.getElementById("notice");

// Returns the part at an address as a fragment. It is null if there is nothing new, if the
// signal has aborted the request, or if the server is gone, which the page then says.
export async function fetchPart(address, parameters = {}, signal) {
  const url = new URL(address, location.href);
  for (const [name, value] of new URLSearchParams(parameters)) url.searchParams.set(name, value);
  try {
    const response = await fetch(url, { signal });
    if (!response.headers.get("Content-Type")?.startsWith("text/html") && response.status !== 204) throw new Error("refused");
    const holder = document.createElement("template");
    holder.innerHTML = await response.text();
    notice.textContent = "";
    return response.status === 204 ? null : holder.content;
  } catch (error) {
    if (error.name !== "AbortError") notice.textContent = "ctx is not answering. Run “ctx web” again, and open its new link.";
    return null;
  }
}

// Tells a screen reader what has changed.
export function announce(text) {
  document.getElementById("announcement").textContent = text;
}

// Shows a failure that the server sent in place of a part.
export function showFailure(part) {
  notice.textContent = part.querySelector("[data-summary]")?.dataset.summary ?? "";
}
