import { $, ask, card, element, setText } from "./shared.js";

let state = { next: null };
let offered = []; // the cards on show: suggestions, or what a search found
let picked = new Map(); // by node, where a text may have several labels
let searching = Promise.resolve();
let isSaving = false;
let turn = 0; // rises before and after each decision, so that an older answer is not shown after it
let refusal = ""; // why the last decision was not saved

function button(each, key) {
  const made = card(each, "button", key);
  if (state.several) made.ariaPressed = String(picked.has(each.node));
  made.addEventListener("click", () => pick(each));
  return element("li", "", made);
}

function showCards(found = null) {
  offered = found ?? state.next?.suggestions ?? [];
  $("cards").replaceChildren(...offered.map((each, at) => button(each, found ? "" : String(at + 1))));
  const others = [...picked.values()].filter(({ node }) => !offered.some((each) => each.node === node));
  $("picked").replaceChildren(...others.map((each) => button(each, "")));
  $("save").disabled = !picked.size;
  const about = found ? ["No category has these words.", "Enter picks the first. Arrows move, and Escape goes back."] : ["No suggestions for this text yet.", ""];
  setText("hint", about[Number(offered.length > 0)]);
}

function show(next) {
  const isNew = next.next?.id !== state.next?.id;
  // Suggestions never change under a finger. They may only arrive.
  const keepsCards = !isNew && (offered.length > 0 || $("search").value !== "");
  if (keepsCards && next.next) next.next.suggestions = state.next.suggestions;
  state = next;
  const count = (number) => number.toLocaleString("en");
  setText("counts", `${count(state.labelled)} labelled, ${count(state.skipped)} skipped, ${count(state.left)} left.`);
  setText("quality", state.quality + (state.training && state.labelled ? " Training again..." : ""));
  setText("problem", refusal || state.problem);
  setText("text", state.next?.text ?? "Every text has been decided.");
  if (state.said) setText("said", state.said);
  $("work").hidden = $("none").disabled = $("skip").disabled = !state.next;
  $("undo").disabled = !state.last;
  $("save").hidden = !state.several;
  if (isNew) {
    picked = new Map();
    $("search").value = "";
    $("text").scrollTop = 0;
    $("text").focus();
  }
  if (!keepsCards) showCards();
}

// The page moves on only once the server says that the file has the change.
async function send(path, body) {
  if (isSaving || !body.id) return;
  [isSaving, refusal] = [true, ""];
  turn += 1;
  await ask(path, body).then(show, (error) => {
    refusal = error.message.startsWith("Not saved") ? error.message : `That may not be saved. ${error.message}`;
    setText("problem", refusal);
  });
  isSaving = false;
  turn += 1;
}

const decide = (answer) => send("decide", { id: state.next?.id, answer });

function pick(each) {
  if (!each) return;
  if (!state.several) return decide([each.node]);
  if (!picked.delete(each.node)) picked.set(each.node, each);
  endSearch();
}

function endSearch() {
  $("search").value = "";
  $("text").focus();
  showCards();
}

$("search").addEventListener("input", () => {
  const words = $("search").value;
  if (!words.trim()) return showCards();
  searching = ask("search", { words }).then(
    (found) => words === $("search").value && showCards(found),
    (error) => setText("problem", error.message));
});
$("save").addEventListener("click", () => decide([...picked.keys()]));
$("none").addEventListener("click", () => decide("none"));
$("skip").addEventListener("click", () => decide("skip"));
$("undo").addEventListener("click", () => send("undo", { id: state.last }));

document.addEventListener("keydown", async (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const stops = [$("search"), ...$("cards").querySelectorAll("button")];
  if (key === "Escape") return endSearch();
  if ((key === "ArrowDown" || key === "ArrowUp") && stops.includes(target)) {
    event.preventDefault();
    return stops[stops.indexOf(target) + (key === "ArrowDown" ? 1 : -1)]?.focus();
  }
  if (target === $("search")) {
    if (key !== "Enter" || !target.value.trim() || event.repeat) return;
    await searching; // or Enter would pick from what an earlier letter found
    return pick(offered[0]);
  }
  // A key that is held down must not label one text after another.
  if (event.repeat) return;
  const shortcut = { 0: "none", ArrowRight: "skip", ArrowLeft: "undo", Enter: target.matches("button") ? null : "save" }[key];
  if (shortcut) return $(shortcut).click();
  if (/^[1-9]$/.test(key)) return pick(offered[key - 1]);
  if (key.length === 1 && key !== " ") {
    if (key === "/") event.preventDefault();
    $("search").focus();
  }
});

async function watch() {
  const asked = turn;
  const id = state.next?.id ?? null;
  await ask("state", { id }).then(
    (next) => {
      if (asked !== turn || isSaving) return;
      if (id && next.next?.id !== id) next.said = "That text has been decided in another tab.";
      show(next);
    },
    (error) => setText("problem", refusal || error.message));
  setTimeout(watch, 1000);
}

watch();
