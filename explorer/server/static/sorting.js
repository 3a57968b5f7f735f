// A card sort. Choose cards and then a pile, by tap, click or keyboard; or drag them.
import { byId, element } from "./elements.js";

const UNSORTED = -1;

// `contents` has an element for each card. `onChange` gets {piles, names} after every move.
export function drawSort(contents, draft, onChange) {
  const piles = draft?.piles ?? contents.map(() => UNSORTED), names = draft?.names ?? [], chosen = new Set();
  const cards = contents.map((content, at) => element("button", {
    className: "card",
    draggable: true,
    onclick: (event) => {
      event.stopPropagation();
      chosen.has(at) ? chosen.delete(at) : chosen.add(at);
      mark();
    },
    ondragstart: (event) => {
      if (!chosen.has(at)) chosen.clear();
      chosen.add(at);
      event.dataTransfer.setData("text/plain", "");
      mark();
    },
  }, ...content));

  function mark() {
    cards.forEach((card, at) => (card.ariaPressed = String(chosen.has(at))));
    byId("sorting").classList.toggle("holding", chosen.size > 0);
  }

  function put(pile) {
    if (!chosen.size) return;
    if (pile === names.length) names.push("");
    for (const at of chosen) piles[at] = pile;
    chosen.clear();
    for (let empty = names.length - 1; empty >= 0; empty--) {
      if (piles.includes(empty)) continue;
      names.splice(empty, 1);
      piles.forEach((own, at) => own > empty && piles[at]--);
    }
    draw();
    (cards[piles.indexOf(UNSORTED)] ?? byId("done")).focus({ preventScroll: true });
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

  function drawPile(name, pile) {
    const input = element("input", { value: name, maxLength: 60, dir: "auto", placeholder: "Name this pile" });
    input.ariaLabel = `Name of pile ${pile + 1}`;
    input.oninput = () => {
      names[pile] = input.value;
      drawPlaces();
      onChange({ piles, names });
    };
    const here = element("button", { className: "here", ariaLabel: `Put in pile ${pile + 1}` }, `Put in ${pile + 1}`);
    const held = element("div", { className: "cards" }, ...cards.filter((_, at) => piles[at] === pile));
    return target(element("div", { className: "pile" }, element("div", { className: "top" }, input, here), held), pile);
  }

  // These stay beside the cards, so that a long sort on a phone needs no scrolling for each move.
  function drawPlaces() {
    const place = (label, pile) => target(element("button", { dir: "auto" }, label), pile), scrolled = byId("places").scrollLeft;
    byId("places").replaceChildren(place("+ New pile", names.length), ...names.map((name, pile) => place(name ? `${pile + 1}. ${name}` : `Pile ${pile + 1}`, pile)));
    byId("places").scrollLeft = scrolled;
  }

  function draw() {
    const left = cards.filter((_, at) => piles[at] === UNSORTED), scrolled = byId("tray").scrollTop;
    target(byId("tray"), UNSORTED).replaceChildren(...left);
    byId("tray").scrollTop = scrolled;
    byId("piles").replaceChildren(...names.map(drawPile));
    drawPlaces();
    byId("left").textContent = left.length ? `${left.length} left. Choose cards, then a pile.` : "Name your piles, then send.";
    byId("done").disabled = left.length > 0;
    mark();
  }

  byId("sorting").onkeydown = (event) => {
    const focused = cards.indexOf(event.target), pile = event.key.toLowerCase() === "n" ? names.length : Number(event.key) - 1;
    if (focused < 0 || event.ctrlKey || event.metaKey || event.altKey || !(pile >= 0 && pile <= names.length)) return;
    if (!chosen.size) chosen.add(focused);
    put(pile);
  };
  draw();
  return () => ({ piles, names });
}
