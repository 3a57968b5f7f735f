// Draws the fields that pages/form.py describes, and sends the user's edits back.
export function render({model, el}) {
  const views = new Map()
  let heard = 0, unheard = [], lastSent = 0

  function edit({id, kind}, value) {
    const number = Math.max(heard, unheard.at(-1)?.[0] ?? 0) + 1
    unheard = [...unheard.filter(([, other]) => other !== id || kind === "button"), [number, id, value]]
    // A drag waits for the answer to its last step, so that a slow server gets no backlog.
    if (kind !== "slider" || lastSent <= heard) sendEdits()
  }

  function sendEdits() {
    lastSent = unheard.at(-1)[0]
    model.send_msg({edits: unheard})
  }

  function group(kind) {
    const element = make("div", {className: kind})
    return {element, show({children = [], look = ""}) {
      element.className = `${kind} ${look}`
      const wanted = children.map(draw)
      for (const child of [...element.children]) if (!wanted.includes(child)) child.remove()
      // Moving an element would take the focus from it.
      wanted.forEach((child, at) => element.children[at] === child || element.insertBefore(child, element.children[at] ?? null))
    }}
  }

  // The server only says whether it starts open.
  function fold({label, value}) {
    const element = make("details", {className: "fold", open: value}), inside = group("column")
    element.append(make("summary", {textContent: label}), inside.element)
    return {element, show: inside.show}
  }

  function field(first) {
    const {id, kind} = first, element = make("div", {className: "field"}), box = make("div")
    const tip = make("div", {className: "tip", id: `tip${id}`, role: "tooltip", popover: "manual"})
    const problem = make("p", {className: "problem", role: "alert", hidden: true})
    let latest = first
    const fill = KINDS[kind](box, {
      now: () => latest,
      edit: (value) => edit(latest, value),
      send: (message) => model.send_msg({id, ...message}),
    })
    const [input, label, mark] = [".input", "label", ".name i"].map((part) => box.querySelector(part))
    element.append(box, problem, tip)
    if (input) {
      input.id = `input${id}`
      input.setAttribute("aria-describedby", tip.id)
      label?.setAttribute("for", input.id)
      explain(box, tip, {hover: mark ?? box, focus: input})
    }
    function complain(text) {
      Object.assign(problem, {textContent: text, hidden: false})
      for (const event of ["pointerdown", "keydown"]) {
        document.addEventListener(event, () => { problem.hidden = true }, {capture: true, once: true})
      }
    }
    return {element, complain, show(description) {
      latest = description
      box.className = `${kind} ${latest.look} ${latest.disabled ? "disabled" : ""}`
      tip.textContent = latest.help
      if (mark) mark.hidden = !latest.help
      if (label) label.textContent = latest.label
      if (input) input.disabled = latest.disabled
      // During a drag the server still speaks of earlier values.
      if (!unheard.some(([, other]) => other === id)) fill(latest)
    }}
  }

  function draw(description) {
    const {id, kind, width} = description
    if (!views.has(id)) views.set(id, kind in KINDS ? field(description) : kind === "fold" ? fold(description) : group(kind))
    const {element, show} = views.get(id)
    element.style.maxWidth = width ? `calc(${width}px * var(--control-zoom, 1))` : ""
    show(description)
    return element
  }

  function update() {
    const form = JSON.parse(model.description)
    heard = form.heard
    unheard = unheard.filter(([number]) => number > heard)
    if (unheard.length && lastSent <= heard) sendEdits()
    return draw(form.root)
  }
  // JupyterLab would take Enter and the arrow keys for itself. It sees only the outermost shadow host.
  el.addEventListener("focusin", () => document.activeElement.setAttribute("data-lm-suppress-shortcuts", "true"))
  model.on("msg:custom", ({id, problem}) => views.get(id)?.complain(problem))
  model.on("description", update)
  el.append(update())
}
