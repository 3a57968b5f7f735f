// A card sort. Choose cards and then a pile, by tap, click or keyboard; or drag them.
import { byId, element } from "./elements.js";

const UNSORTED = -1;
// In characters: four lines in one of a phone's two columns of cards, and two in one of its three columns of piles.
const LONG_TEXT = 70, LONG_NAME = 24;
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// `contents` has the elements of each card. The host's `categories` are the first piles, and stay as they are.
// `onChange` gets {piles, names} after every move, and `onSend` once the person has confirmed them.
export function drawSort({ contents, draft, categories, ownPiles, onChange, onSend }) {
  let piles = draft?.piles ?? contents.map(() => UNSORTED), names = draft?.names ?? [...categories], beforeLastMove = null;
  const chosen = new Set(), movedAt = new Map();
  const cards = contents.map((content, at) => element("button", {
    className: content.some((part) => part.textContent.length > LONG_TEXT) ? "card long" : "card",
    draggable: true,
    onclick: (event) => {
      event.stopPropagation();
      chosen.has(at) ? chosen.delete(at) : chosen.add(at);
      mark();
      cards[at].scrollIntoView({ block: "nearest", behavior: "smooth" });
    },
    ondragstart: (event) => {
      if (!chosen.has(at)) chosen.clear();
      chosen.add(at);
      event.dataTransfer.setData("text/plain", "");
      setTimeout(mark); // Chromium drops a drag if the layout changes as it starts.
    },
  }, ...content));

  const cardsIn = (pile) => cards.filter((_, at) => piles[at] === pile);
  const title = (pile) => names[pile]?.trim() || `pile ${pile + 1}`;

  function mark() {
    cards.forEach((card, at) => (card.ariaPressed = String(chosen.has(at))));
    byId("sorting").classList.toggle("holding", chosen.size > 0);
    byId("let-go").textContent = `Unselect ${chosen.size}`;
    byId("take-out").hidden = [...chosen].every((at) => piles[at] === UNSORTED);
    // What is chosen or focused must not lie under the dock.
    byId("table").style.setProperty("--dock", `${byId("dock").offsetHeight}px`);
  }

  function letGo() {
    chosen.clear();
    mark();
  }

  function put(pile) {
    if (!chosen.size) return;
    const first = Math.min(...chosen), from = piles[first], byKeyboard = document.activeElement.matches(":focus-visible");
    const said = `${counted(chosen.size, "card")} ${pile === UNSORTED ? "taken out" : `put in ${pile < names.length ? title(pile) : "a new pile"}`}.`;
    beforeLastMove = structuredClone({ piles, names });
    if (pile === names.length) names.push("");
    for (const at of chosen) {
      piles[at] = pile;
      movedAt.set(cards[at], performance.now());
    }
    dropEmptyPiles();
    changed(said);
    // Never to a button that ends the sort: the next key may be a stray one.
    const next = from === UNSORTED ? cards[piles.indexOf(UNSORTED, first)] ?? cardsIn(UNSORTED)[0] : cards[first];
    (next ?? byId("left")).focus({ preventScroll: !byKeyboard && Boolean(next) });
  }

  function dropEmptyPiles() {
    for (let pile = names.length - 1; pile >= categories.length; pile--) {
      if (piles.includes(pile)) continue;
      names.splice(pile, 1);
      piles = piles.map((own) => (own > pile ? own - 1 : own));
    }
  }

  function undo() {
    ({ piles, names } = beforeLastMove);
    beforeLastMove = null;
    changed("The last move is undone.");
    byId("left").focus({ preventScroll: true });
  }

  function changed(said) {
    chosen.clear();
    draw();
    byId("said").textContent = said;
    onChange({ piles, names });
  }

  function target(place, pile) {
    place.onclick = (event) => event.target.localName !== "input" && put(pile);
    place.ondragover = (event) => event.preventDefault();
    place.ondrop = (event) => {
      event.preventDefault();
      put(pile);
    };
    return place;
  }

  function drawName(pile) {
    if (pile < categories.length) return element("h2", { dir: "auto" }, names[pile]);
    const input = element("input", { value: names[pile], maxLength: 60, dir: "auto", placeholder: "Name this pile", enterKeyHint: "next" });
    input.ariaLabel = `Name of pile ${pile + 1}`;
    input.oninput = () => {
      names[pile] = input.value;
      beforeLastMove = null;
      drawDock();
      onChange({ piles, names });
    };
    input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      const later = [...byId("piles").querySelectorAll("input")].slice(pile + 1 - categories.length);
      const unnamed = later.find((each) => !each.value);
      unnamed ? unnamed.focus() : input.blur();
    };
    return input;
  }

  function drawPile(_, pile) {
    const here = element("button", { className: "here", ariaLabel: `Put in ${categories[pile] ?? `pile ${pile + 1}`}` }, `Put in ${pile + 1}`);
    const top = element("div", { className: "top" }, drawName(pile), here);
    return target(element("div", { className: "pile" }, top, element("div", { className: "cards" }, ...cardsIn(pile))), pile);
  }

  // A pile in small. Until it has a name, people know it by the card that has lain there longest.
  function drawLabel(pile) {
    const [first] = cardsIn(pile).sort((a, b) => (movedAt.get(a) ?? 0) - (movedAt.get(b) ?? 0));
    const picture = first?.querySelector("img"), name = names[pile].trim();
    const words = name || first?.textContent || `Pile ${pile + 1}`;
    return [
      ...(picture ? [element("img", { src: picture.src, alt: "" })] : []),
      element("span", { dir: "auto", className: name ? "" : "unnamed" }, words),
      element("small", { ariaLabel: `, ${counted(cardsIn(pile).length, "card")}` }, cardsIn(pile).length),
    ];
  }

  // The dock stays in view, so that a long sort on a phone needs no scrolling for a move.
  function drawDock() {
    const left = cardsIn(UNSORTED).length;
    byId("places").replaceChildren(...names.map((_, pile) => target(element("button", {}, ...drawLabel(pile)), pile)));
    byId("places").classList.toggle("long", names.some((name) => name.length > LONG_NAME));
    target(byId("new-pile"), names.length).hidden = !ownPiles;
    byId("to-cards").textContent = `${left} left`;
    byId("to-piles").textContent = counted(names.length, "pile");
    byId("undo-move").disabled = !beforeLastMove;
    byId("finish").disabled = left > 0;
  }

  function draw() {
    const left = cardsIn(UNSORTED), lastStep = names.length > categories.length ? "Name your piles" : "Check the piles";
    target(byId("tray"), UNSORTED).replaceChildren(...left);
    byId("piles").replaceChildren(...names.map(drawPile));
    // On a phone the piles lie below all the cards, and people must know the categories before they begin.
    const offered = categories.length && left.length === cards.length ? `: ${categories.join(" · ")}` : ".";
    byId("left").textContent = left.length
      ? `${left.length} left. Choose cards, then a pile${offered}`
      : `All sorted. ${lastStep}, then finish.`;
    drawDock();
    mark();
  }

  function askToSend() {
    const used = [...names.keys()].filter((pile) => piles.includes(pile)), unnamed = used.filter((pile) => !names[pile].trim()).length;
    byId("summary").textContent = `You have put ${counted(cards.length, "card")} in ${counted(used.length, "pile")}. `
      + (unnamed ? `${counted(unnamed, "pile")} ${unnamed === 1 ? "has" : "have"} no name. ` : "")
      + "Once you send the sort, you cannot change it.";
    byId("confirm").showModal();
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
    const key = event.key.toLowerCase(), focused = cards.indexOf(event.target);
    if (key === "escape") return letGo();
    if (event.key in STEPS && event.target.matches(".card, .here")) {
      const alike = [...byId("sorting").querySelectorAll(focused < 0 ? ".here" : ".card")];
      alike[alike.indexOf(event.target) + STEPS[event.key]]?.focus();
      return event.preventDefault();
    }
    const pile = key === "n" ? names.length : Number(key) - 1;
    const isPile = pile >= 0 && pile < names.length + ownPiles;
    if (event.repeat || focused < 0 || !(isPile || key === "p")) return;
    if (!chosen.size) chosen.add(focused);
    if (isPile) return put(pile);
    mark();
    byId("piles").querySelector(".here")?.focus();
  }

  byId("sorting").onkeydown = onKey;
  byId("sorting").classList.toggle("closed", !ownPiles);
  byId("take-out").onclick = () => put(UNSORTED);
  byId("let-go").onclick = letGo;
  byId("undo-move").onclick = undo;
  byId("to-cards").onclick = () => byId("left").scrollIntoView();
  byId("to-piles").onclick = () => byId("piles").scrollIntoView();
  byId("finish").onclick = askToSend;
  byId("go-back").onclick = () => byId("confirm").close();
  byId("send").onclick = (event) => {
    if (event.detail > 1) return; // the second tap of a double tap on Finish
    byId("confirm").close();
    onSend({ piles, names });
  };
  byId("confirm").close();
  draw();
}
