// The participant's page. The server keeps all state, and repeating a move changes nothing, so retries are safe.
import { byId, element } from "./elements.js";
import { drawSort } from "./sorting.js";

// By the number of items: each answer, its label, and the items that it puts together.
const ANSWERS = {
  2: [["ll", "Same", [0, 1]], ["lm", "Different", []]],
  3: [
    ["lll", "All the same", [0, 1, 2]],
    ["llm", "Only A and B", [0, 1]],
    ["lml", "Only A and C", [0, 2]],
    ["mll", "Only B and C", [1, 2]],
    ["lmj", "All different", []],
  ],
};
const ODD_ONES = [["mll", "A is the odd one", [1, 2]], ["lml", "B is the odd one", [0, 2]], ["llm", "C is the odd one", [0, 1]]];
const CORNERS = { 2: [[22, 36], [68, 36]], 3: [[18, 55], [45, 17], [72, 55]] };
const LETTERS = "ABC";
const RETURN_IT = "Please go back to the site that sent you, and return or cancel the study there.";
const NO_REPLY = "Prefer not to say", LONGEST_REPLY = 200;
const DOUBLE_TAP_MS = 300, POLL_MS = 2000, TIMEOUT_MS = 8000, LONGEST_WAIT_MS = 4000;

const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const pictures = new Map();
let turn = null, busy = false, shownAt = null, poll = null, unsaved = null, saving = null;

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

function drawGrouping(size, together) {
  const dots = CORNERS[size].map(([x, y], at) =>
    shape("g", { class: together.includes(at) ? "together" : "" },
      shape("circle", { cx: x, cy: y, r: 11 }), shape("text", { x, y }, LETTERS[at])));
  const group = shape("polygon", { points: together.map((at) => CORNERS[size][at]).join(" ") });
  return shape("svg", { viewBox: "0 0 90 72", "aria-hidden": true }, group, ...dots);
}

function report(message) {
  if (byId("problem").textContent !== message) byId("problem").textContent = message;
  byId("problem").hidden = !message;
}

function showSection(id) {
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== id;
  document.body.className = id === "sorting" ? "sort" : "";
  if (id !== "sorting") byId("confirm").close();
}

function announce(title, text, ...onward) {
  byId("notice").querySelector("h1").textContent = title;
  byId("notice").querySelector("p").textContent = text;
  byId("onward").replaceChildren(...onward);
  byId("notice").className = turn?.text ? "reading" : "";
  showSection("notice");
}

// These are in no form, so Enter or a phone's Go sends nothing.
function drawField({ text, options }, at) {
  if (!options.length) {
    const input = element("input", { dir: "auto", maxLength: LONGEST_REPLY, autocomplete: "off" });
    return element("label", { dir: "auto" }, element("b", {}, text), input);
  }
  const choice = (label, value) => element("label", {}, element("input", { type: "radio", name: `field${at}`, value }), label);
  const choices = options.map((option) => choice(option, option));
  if (!options.includes(NO_REPLY)) choices.push(choice(NO_REPLY, ""));
  return element("fieldset", { dir: "auto" }, element("legend", {}, text), ...choices);
}

function askAbout() {
  const fields = turn.fields.map(drawField);
  const reply = (field) => field.querySelector("input:checked, input:not([type=radio])")?.value ?? "";
  byId("fields").replaceChildren(...fields);
  byId("reply").onclick = () => move("about", { replies: fields.map(reply) });
  showSection("about");
  byId("about").querySelector("h1").focus();
}

function showStage() {
  const choice = (label, name, className) => element("button", { className, onclick: () => move(name, { stage: turn.stage }) }, label);
  if (turn.stage === "consent") {
    announce("Do you agree to take part?", turn.text, choice("I agree", "agree", "main"), choice("I do not agree", "decline", ""));
  } else if (turn.stage === "about") {
    askAbout();
  } else if (turn.stage === "instructions") {
    announce("What to do", turn.text, choice("Start", "agree", "main"));
  } else if (turn.stage === "declined") {
    const text = `No answers of yours are stored. ${turn.keeps_id ? RETURN_IT : "You can close this page."}`;
    announce("You are not taking part", text, choice("That was a mistake: ask me again", "agree", ""));
  } else if (turn.paused) {
    announce("Paused", "Keep this page open. It goes on when the host does.");
  } else {
    const code = turn.code ? [element("p", {}, "Your completion code:"), element("code", {}, turn.code)] : [];
    const link = turn.return_url ? [element("a", { className: "main", href: turn.return_url }, "Finish and return")] : [];
    const next = link.length ? "Press the button to record that you took part." : code.length ? "Copy the code before you leave." : "You can close this page.";
    announce("That was all. Thank you!", `Your answers are stored. ${next}`, ...code, ...link);
  }
}

// A random text that is the same for every try at joining, also after a reload.
function attempt() {
  const fresh = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  try {
    return (localStorage[location.pathname] ??= fresh);
  } catch {
    return (attempt.kept ??= fresh);
  }
}

// Tries until our server has given a whole reply. `waiting` is shown meanwhile.
async function request(url, options, waiting) {
  for (let wait = 400; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    const stop = new AbortController(), timer = setTimeout(() => stop.abort(), TIMEOUT_MS + 4 * wait);
    try {
      const response = await fetch(url, { ...options, signal: stop.signal });
      if (response.ok && !options.method) return { status: 200, body: await response.blob() };
      const body = await response.json();
      if (![429, 502, 503, 504].includes(response.status)) return { status: response.status, body };
      report(body.error ?? waiting);
    } catch {
      report(waiting);
    } finally {
      clearTimeout(timer);
    }
    await sleep(wait * (0.5 + Math.random()));
  }
}

// An item's picture, its text, or both.
async function drawContent(item, name) {
  const parts = item.text ? [element("p", { dir: "auto" }, item.text)] : [];
  if (item.image) {
    if (!pictures.has(item.image)) {
      const { status, body } = await request(`../image/${item.image}`, {}, "No connection. Loading the pictures again…");
      if (status === 200) pictures.set(item.image, URL.createObjectURL(body));
    }
    const image = element("img", { src: pictures.get(item.image) ?? "", alt: name, draggable: false });
    parts.unshift(await image.decode().then(() => image, () => {
      pictures.delete(item.image);
      return element("p", {}, "This picture could not be shown. Please skip or reload.");
    }));
  }
  return parts;
}

function drawAnswers(answers, size) {
  const box = byId("answers"), focused = [...box.children].indexOf(document.activeElement);
  if (box.children.length === answers.length) return;
  box.className = answers === ODD_ONES ? "odd" : "";
  box.replaceChildren(...answers.map(([code, label, together], at) => {
    const key = element("kbd", { ariaHidden: "true" }, at + 1);
    const properties = { value: code, ariaDisabled: "true", ariaKeyShortcuts: at + 1, onclick: () => answer(code, button) };
    const button = element("button", properties, drawGrouping(size, together), label, key);
    return button;
  }));
  if (focused >= 0) box.firstElementChild.focus();
}

// The practice question stays on the screen until its feedback has been read.
async function showFeedback(text) {
  const [line, button] = byId("feedback").children;
  line.textContent = text;
  byId("items").classList.remove("stale");
  byId("answers").hidden = true;
  byId("feedback").hidden = false;
  button.ariaDisabled = "false";
  button.focus();
  await new Promise((done) => (button.onclick = done));
  byId("answers").hidden = false;
  byId("feedback").hidden = true;
}

async function show(next) {
  if (next.feedback) await showFeedback(next.feedback);
  const isSort = next.kind === "sort", isNew = next.id !== turn?.id || next.stage !== turn?.stage;
  const contents = await Promise.all(next.items.map((item, at) => drawContent(item, isSort ? `Card ${at + 1}` : `Item ${LETTERS[at]}`)));
  turn = next;
  report(turn.notice);
  const count = turn.total ? `${turn.answered} of ${turn.total}` : `${turn.answered} answered`;
  byId("count").textContent = turn.practice ? "Practice" : isSort ? "" : count;
  Object.assign(byId("progress"), { hidden: isSort || !turn.total, max: turn.total || 1, value: turn.answered });
  if (turn.keeps_id) byId("kept").textContent = "Your id from the platform, your answers and their times are stored.";
  byId("undo").disabled = !turn.can_undo;
  byId("undo").hidden = byId("skip").hidden = isSort || turn.stage !== "asking";
  byId("skip").hidden ||= !turn.can_skip;
  byId("skip").disabled = byId("skip").hidden || !turn.id;
  if (isNew) scrollTo(0, 0);
  if (!turn.id) return showStage();
  if (isSort) {
    byId("sorting").querySelector("h1").textContent = turn.question;
    const draw = (draft) => drawSort({ contents, draft, categories: turn.categories, ownPiles: turn.own_piles, onChange: saveDraft, onSend: sendSort });
    if (isNew) draw(turn.draft);
    otherTabs.onmessage = ({ data }) => {
      if (data.question !== turn?.id) return;
      data.isSent ? move("turn") : draw(data);
    };
  } else {
    // A screen reader speaks this heading whenever it is set, so it is set only when it changes.
    const heading = turn.instruction || turn.question;
    if (byId("question").textContent !== heading) byId("question").textContent = heading;
    byId("question").className = turn.instruction ? "instruction" : "";
    byId("items").replaceChildren(...contents.map((parts, at) => element("figure", {}, ...parts, element("figcaption", {}, LETTERS[at]))));
    byId("items").className = turn.items.some((item) => !item.image) ? "texts" : "";
    drawAnswers(turn.kind === "odd-one-out" ? ODD_ONES : ANSWERS[contents.length], contents.length);
  }
  showSection(isSort ? "sorting" : "asking");
  if (isNew) shownAt = document.hidden || turn.draft ? null : performance.now();
}

function post(name, fields, waiting) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
  return request(`${location.pathname}/${name}`, { ...options, keepalive: name === "draft" }, waiting);
}

// Every tab shows every move, or one that was left behind would store its old piles over the new.
const otherTabs = new BroadcastChannel(location.pathname);

// One at a time, so that an older draft cannot overtake a newer one.
function saveDraft(sort) {
  unsaved = { question: turn.id, ...sort };
  otherTabs.postMessage(unsaved);
  saving ??= (async () => {
    while (unsaved) {
      const fields = unsaved;
      unsaved = null;
      const { status, body } = await post("draft", fields, "No connection. Your piles will be stored when it is back.");
      report(status === 200 ? body.notice : `Your piles were not stored. ${body.error}`);
      await sleep(150);
    }
    saving = null;
  })();
}

function setBusy(value) {
  busy = value;
  document.body.dataset.state = busy ? "waiting" : "ready";
  for (const button of document.querySelectorAll("#answers button, footer button, #reply, #finish, #send")) button.ariaDisabled = String(busy);
}

async function move(name, fields = {}) {
  if (busy) return;
  setBusy(true);
  clearTimeout(poll);
  byId("items").classList.add("stale");
  // The second tap of a double tap must not land on the next question.
  const secondTap = sleep(name === "enter" ? 0 : DOUBLE_TAP_MS);
  const isAnswer = name === "answer" || name === "sort";
  await saving;
  const { status, body } = await post(
    name,
    name === "enter" ? { query: location.search.slice(0, 1500), attempt: attempt() } : fields,
    isAnswer ? "No connection, so your answer may not be stored yet. Trying again…" : "No connection. Trying again…",
  );
  const isOver = status === 401 || status === 403;
  if (status === 200) {
    try { if (name === "enter") delete localStorage[location.pathname]; } catch { /* none was kept */ }
    await show(body);
  } else if (isOver) {
    turn = null;
    byId("undo").disabled = byId("skip").disabled = byId("undo").hidden = byId("skip").hidden = true;
    report(isAnswer ? "Your last answer was not stored." : "");
    if (body.full) announce("This study is full", `Thank you for coming. If a platform sent you: ${RETURN_IT}`);
    else announce("This study is not open to you", body.error);
  } else {
    shownAt = null;
    report(isAnswer ? `Your answer was not stored. ${body.error} Tell the host, then answer again.` : body.error);
  }
  document.querySelector(".chosen")?.classList.remove("chosen");
  byId("items").classList.remove("stale");
  await secondTap;
  setBusy(false);
  if (!isOver && (!turn || turn.paused)) poll = setTimeout(() => move(turn ? "turn" : "enter"), POLL_MS);
}

const secondsTaken = () => shownAt && (performance.now() - shownAt) / 1000;

function answer(code, button) {
  if (busy || !turn?.id || turn.kind === "sort") return;
  button?.classList.add("chosen");
  move("answer", { question: turn.id, answer: code, seconds: secondsTaken() });
}

async function sendSort(sort) {
  const question = turn.id;
  await move("sort", { question, ...sort, seconds: secondsTaken() });
  if (turn?.id !== question) otherTabs.postMessage({ question, isSent: true });
}

byId("skip").onclick = () => answer(null);
byId("undo").onclick = () => move("undo", { question: turn.id });
// Time spent in another app is not time spent on the question, so it counts as unknown.
document.addEventListener("visibilitychange", () => (shownAt = null));
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (turn?.kind === "sort" || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  ({ s: byId("skip"), u: byId("undo") }[key] ?? byId("answers").children[key - 1])?.click();
});
move("enter");
