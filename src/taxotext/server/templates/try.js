import { $, ask, card, element, percent, setText } from "./shared.js";

const WORDS = 6; // on each side
const HINT = $("hint").textContent;
const form = document.querySelector("form");
let latest = 0;
let loaded = null;

function chips(words) {
  const chip = ([word, part]) => element("span", part > 0 ? "for" : "against", `${word} ${part > 0 ? "+" : ""}${part.toFixed(2)}`);
  const side = (sign) => words.filter(([, part]) => sign * part >= 0.005).sort((a, b) => sign * (b[1] - a[1])).slice(0, WORDS);
  return [...side(1), ...side(-1)].map(chip);
}

function why({ steps, meaning }) {
  const level = (step) => element("li", "", element("b", "", step.category), ` ${percent(step.confidence)} `, ...chips(step.words));
  return [
    element("ol", "", ...steps.map(level)),
    meaning && element("p", "note", `The encoder counted too: words alone gave ${percent(meaning.words_confidence)}.`),
  ];
}

function shown({ answers, others, trust, explanation }) {
  if (!answers) return [element("p", "notice", "Nothing here that the model knows.")];
  const { decisions, repairs, unreadable, nowhere } = explanation;
  const list = (cards) => element("ul", "cards", ...cards.map((each) => card(each, "li")));
  return [
    element("h2", "", "Answer"), list(answers), element("p", "trust", trust),
    unreadable && element("p", "note", "The model does not know many of these words."),
    nowhere >= 0.5 && element("p", "note", "It is like the texts that belong to no category."),
    ...repairs.map(([typed, meant]) => element("p", "note", `Read "${typed}" as "${meant}".`)),
    ...(others.length ? [element("h2", "", "Next guesses"), list(others)] : []),
    element("h2", "", "Words for and against, level by level"), ...decisions.flatMap(why),
  ].filter(Boolean);
}

async function classify() {
  const turn = ++latest;
  $("answer").ariaBusy = "true";
  setText("hint", "Working...");
  const parts = await ask("try", { text: $("text").value }).then(shown, (error) => [element("p", "notice", error.message)]);
  if (turn !== latest) return;
  $("answer").replaceChildren(...parts);
  $("answer").ariaBusy = null;
  setText("hint", HINT);
}

async function watch() {
  try {
    const health = await ask("health");
    if (health.loaded !== loaded) {
      const { file, settings } = await ask("model");
      const time = new Date(health.loaded).toLocaleTimeString();
      setText("model", `${file}, loaded at ${time}: ${settings.categories} categories, from ${settings["training documents"]} examples.`);
      loaded = health.loaded;
      if (latest) classify(); // the answer on the page was the old model's
    }
    setText("problem", health.stale ? "The model's file has changed and cannot be loaded, so the earlier model still answers." : "");
  } catch (error) {
    setText("problem", error.message);
  }
  setTimeout(watch, 1000);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  classify();
});

$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    form.requestSubmit();
  }
});

watch();
