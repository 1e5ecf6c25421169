// What both pages use. Strings become text nodes, so a label or a word is never read as HTML.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

// Only on a change, or a screen reader would say it again.
export function setText(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

// Certainty is never claimed.
export const percent = (share) => `${Math.min(Math.round(100 * share), 99)}%`;

export function card({ name, code, under, description, confidence }, tag = "div", key = "") {
  const body = element("span", "",
    element("b", "", name), code && ` ${code}`,
    under && element("span", "note", `in ${under}`),
    description && element("span", "note description", description));
  return element(tag, "card", key && element("kbd", "", key), body,
    confidence !== null && element("data", "", percent(confidence)));
}

export async function ask(path, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, post).catch(() => {
    throw new Error("The server does not answer. Start taxotext again, and this page goes on.");
  });
  const content = await response.json();
  if (!response.ok) throw new Error(content.detail);
  return content;
}
