// Each kind of field fills `box` once, and returns the function that shows a description of it.
// `now()` is the latest description, `edit` sends a value and `send` a message. Only a note is set as HTML.
const LABEL = `<span class="name"><label></label><b hidden></b><i aria-hidden="true"></i></span>`
const STEP_KEYS = {ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10}
const SLIDER_KEYS = {...STEP_KEYS, ArrowRight: 1, ArrowLeft: -1}

const make = (tag, properties) => Object.assign(document.createElement(tag), properties)

function inRange(value, {bounds: [least, most]}) {
  return +Math.min(Math.max(value, least ?? -Infinity), most ?? Infinity).toPrecision(12)
}

// Redraws the choices only when they change, which keeps the focus where it is.
function choices(parent, build) {
  let drawn
  return (options = []) => {
    if (drawn !== JSON.stringify(options)) parent.replaceChildren(...options.map(build))
    drawn = JSON.stringify(options)
    return [...parent.children]
  }
}

// What is being typed is not overwritten until it is sent or left.
function typed(input, commit) {
  let typing = false
  input.oninput = () => { typing = true }
  input.onchange = () => { typing = false; commit() }
  input.onblur = () => { typing = false }
  // In JupyterLab, Enter brings no change event.
  input.addEventListener("keydown", ({key, isComposing}) => key === "Enter" && typing && !isComposing && input.onchange())
  return (value) => { if (!typing) input.value = value ?? "" }
}

const KINDS = {
  note(box) {
    let shown
    return ({value}) => { if (shown !== value) box.innerHTML = shown = value }
  },

  button(box, {edit}) {
    const button = box.appendChild(make("button", {className: "input", onclick: () => edit(null)}))
    return ({label, value}) => Object.assign(button, {textContent: label, ariaPressed: value})
  },

  tabs(box, {edit}) {
    box.role = "group"
    const buttons = choices(box, (label) => make("button", {textContent: label, onclick: () => edit(label)}))
    return ({label, options, value}) => {
      box.ariaLabel = label
      for (const button of buttons(options)) button.ariaPressed = value.includes(button.textContent)
    }
  },

  switch(box, {edit}) {
    box.innerHTML = `<input class="input" type="checkbox" role="switch">${LABEL}`
    const input = box.firstChild
    input.onchange = () => edit(input.checked)
    return ({value}) => { input.checked = value }
  },

  text(box, {edit}) {
    box.innerHTML = `${LABEL}<input class="input framed" type="text" autocomplete="off">`
    const show = typed(box.lastChild, () => edit(box.lastChild.value))
    return ({value}) => show(value)
  },

  lines(box, {edit}) {
    box.innerHTML = `${LABEL}<textarea class="input framed" rows="3" maxlength="20000"></textarea>`
    const input = box.lastChild
    input.onchange = () => edit(input.value)
    return ({value}) => { if (!input.matches(":focus")) input.value = value ?? "" }
  },

  number(box, {edit, now}) {
    // The keyboard has the arrow keys, so the two buttons are for the pointer alone.
    const stepper = (sign) => `<button tabindex="-1" aria-hidden="true">${sign}</button>`
    box.innerHTML = `${LABEL}<div class="framed">${stepper("−")}<input class="input" type="number" step="any">${stepper("+")}</div>`
    const [less, input, more] = box.lastChild.children
    const commit = () => edit(input.value === "" ? null : input.valueAsNumber)
    const move = (steps) => {
      input.value = inRange((input.valueAsNumber || 0) + steps * now().step, now())
      input.onchange()
    }
    const show = typed(input, commit)
    less.onclick = () => move(-1)
    more.onclick = () => move(1)
    input.onkeydown = (event) => { if (STEP_KEYS[event.key]) { event.preventDefault(); move(STEP_KEYS[event.key]) } }
    return ({value, bounds: [min, max], disabled}) => {
      Object.assign(input, {min: min ?? "", max: max ?? ""})
      less.disabled = more.disabled = disabled
      show(value)
    }
  },

  slider(box, {edit, now}) {
    // The input takes any value, since one from a link or a preset need not fall on a step.
    box.innerHTML = `${LABEL}<input class="input" type="range" step="any">`
    const input = box.lastChild, readout = box.querySelector("b")
    let current
    const show = (value) => {
      const {bounds: [min, max], look} = now(), digits = look.includes("whole") ? 0 : 2
      Object.assign(input, {min, max, value: current = value})
      input.style.setProperty("--share", `${100 * (value - min) / (max - min || 1)}%`)
      input.ariaValueText = readout.textContent = value.toLocaleString("en-US", {minimumFractionDigits: digits, maximumFractionDigits: 2 * digits})
    }
    const move = (wanted) => {
      const {step, bounds} = now(), before = current
      show(bounds.includes(wanted) ? wanted : inRange(Math.round(wanted / step) * step, now()))
      if (current !== before) edit(current)
    }
    readout.hidden = false
    input.oninput = () => move(input.valueAsNumber)
    input.onkeydown = (event) => {
      if (!SLIDER_KEYS[event.key] || event.altKey) return
      event.preventDefault()
      move(current + SLIDER_KEYS[event.key] * now().step)
    }
    return ({value}) => show(value)
  },

  // A column of sizes beside a symmetric matrix, which may have a last row for the outliers.
  grid(box, {edit}) {
    box.innerHTML = `${LABEL}<div class="cells"><table></table></div>`
    const table = box.querySelector("table")
    let current, shape, shows
    function cell(row, name, read, write) {
      const input = make("input", {type: "number", step: "any", ariaLabel: name})
      const show = typed(input, () => {
        write(input.value === "" ? null : input.valueAsNumber)
        edit(structuredClone(current))
      })
      row.insertCell().append(input)
      shows.push(() => show(read()))
    }
    function build() {
      const names = [...current.sizes.keys()].map((at) => `${at + 1}`)
      if (current.densities.length > names.length) names.push("out")
      const heading = (textContent) => make("th", {textContent})
      table.replaceChildren()
      shows = []
      table.insertRow().append(...["", "size", ...(current.densities.length ? names : [])].map(heading))
      names.forEach((name, i) => {
        const row = table.insertRow()
        row.append(heading(name))
        if (i < current.sizes.length) cell(row, `Size of cluster ${name}`, () => current.sizes[i], (size) => { current.sizes[i] = size })
        else row.insertCell()
        current.densities.forEach((_, j) => cell(row, `P ${name}, ${names[j]}`, () => current.densities[i][j], (chance) => {
          current.densities[i][j] = current.densities[j][i] = chance
        }))
      })
    }
    return ({value}) => {
      current = structuredClone(value)
      const wanted = `${value.sizes.length} ${value.densities.length}`
      if (shape !== wanted) build()
      shape = wanted
      for (const show of shows) show()
    }
  },

  select(box, {edit}) {
    box.innerHTML = `${LABEL}<select class="input framed"></select>`
    const input = box.lastChild, list = choices(input, (label) => new Option(label, label))
    input.onchange = () => edit(input.value)
    return ({options, value}) => { list(options); input.value = input.title = value?.[0] ?? "" }
  },

  checklist(box, {edit}) {
    box.innerHTML = `${LABEL}<details><summary class="input framed"></summary><div class="menu"></div></details>`
    const details = box.lastChild, [summary, menu] = details.children
    const list = choices(menu, (label) => {
      const line = make("label")
      line.append(make("input", {type: "checkbox", value: label}), label)
      return line
    })
    menu.onchange = () => edit([...menu.querySelectorAll(":checked")].map(({value}) => value))
    closeWhenLeft(details)
    return ({label, options, value}) => {
      summary.textContent = value.length === 1 ? value[0] : `${value.length} of ${options.length} chosen`
      summary.ariaLabel = `${label}: ${value.join(", ") || "none"}`
      for (const {firstChild: input} of list(options)) input.checked = value.includes(input.value)
    }
  },

  upload(box, {send, now}) {
    box.innerHTML = `<input class="input" type="file"><label></label>`
    const input = box.firstChild
    let sending = Promise.resolve()
    const take = (chosen) => {
      const files = [...chosen].slice(0, input.multiple ? undefined : 1)
      if (!files.length) return
      box.ariaBusy = true
      sending = sending.then(() => sendFiles(files, now().bounds[1], send)).finally(() => { box.ariaBusy = false })
    }
    // Emptied, the input takes the same file again once it has been mended.
    input.onchange = () => { take(input.files); input.value = "" }
    box.ondragover = (event) => event.preventDefault()
    box.ondrop = (event) => { event.preventDefault(); take(event.dataTransfer.files) }
    return ({look}) => { input.multiple = look.includes("multiple") }
  },
}
