// The strip above every page: what it shows, progress, problems and actions. All text is set as text.
const SLOW_MS = 500

function save(name, blob) {
  const link = Object.assign(document.createElement("a"), {href: URL.createObjectURL(blob), download: name})
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}

const painted = () => new Promise((done) => setTimeout(() => requestAnimationFrame(() => requestAnimationFrame(done)), 300))

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text)
  } catch {
    // Pages served over plain http to another machine have no clipboard API.
    const field = document.body.appendChild(Object.assign(document.createElement("textarea"), {value: text}))
    field.select()
    const copied = document.execCommand("copy")
    field.remove()
    if (!copied) prompt("Copy this:", text)
  }
}

// Figures paint their own text, so the size of each is set on its model.
const usualSizes = new Map()
function scaleFigures(zoom) {
  for (const model of window.Bokeh?.documents?.flatMap((doc) => [...doc.all_models]) ?? []) {
    for (const name of Object.keys(model.properties).filter((name) => name.endsWith("text_font_size"))) {
      const key = `${model.id} ${name}`
      if (!usualSizes.has(key)) usualSizes.set(key, model[name]?.value ?? model[name])
      const [, size, unit] = /^([\d.]+)(px|pt)$/.exec(usualSizes.get(key)) ?? []
      if (size) model.setv({[name]: `${size * zoom}${unit}`}, {sync: false})
    }
  }
}

export function render({model, el}) {
  el.innerHTML = `
    <div class="line">
      <p class="intro"></p>
      <div class="working" role="status" hidden>
        <progress max="1" aria-label="Progress"></progress><span></span><button>Cancel</button>
      </div>
      <span class="done" role="status"></span>
      <a class="project" href="?page=projects" hidden></a>
      <button class="undo" hidden>Undo</button>
      <button class="reset" title="Back to the default settings; your files stay">Reset</button>
      <button class="present" aria-pressed="false" title="Large type for a projector">Present</button>
      <details class="share"><summary>Share</summary><div class="menu">
        <button class="link">Copy link</button>
        <button class="python">Copy as Python</button>
        <button class="html">Save as one HTML file</button>
      </div></details>
      <details class="download"><summary>Download</summary><div class="menu"></div></details>
    </div>
    <div class="offers"></div>
    <dialog class="asking" aria-label="A question"></dialog>
    <p class="alert" role="alert" hidden></p>
    <p class="old" hidden>What you see below is old or incomplete. <button>Compute again</button></p>`
  const $ = (selector) => el.querySelector(selector)
  const follow = (name, show) => { model.on(name, show); show() }
  // In a notebook the address bar and the rest of the page belong to Jupyter.
  const page = model.owns_window ? document.documentElement : el

  follow("intro", () => { $(".intro").textContent = model.intro })
  follow("problem", () => Object.assign($(".alert"), {textContent: model.problem, hidden: !model.problem}))
  follow("progress", () => {
    const [share, message] = model.progress
    $("progress").value = share
    $(".working span").textContent = message || "Working"
  })
  $(".working button").onclick = () => model.send_msg({action: "cancel"})

  let slow, offline = false
  const showState = () => {
    page.dataset.state = offline ? "offline" : model.state
    // A CSS variable would make the browser restyle the whole page, twice for each move of a slider.
    el.getRootNode().host.toggleAttribute("data-old", ["busy", "outdated", "offline"].includes(page.dataset.state))
  }
  $(".old button").onclick = () => model.send_msg({action: "compute"})
  follow("project", () => showProject(model, $))
  follow("question", () => showQuestion(model, $))
  follow("state", () => {
    $(".old").hidden = model.state !== "outdated"
    const working = (on) => { $(".working").hidden = !on; $(".intro").hidden = on }
    showState()
    if (model.state === "ready" || model.state === "outdated") {
      clearTimeout(slow)
      slow = undefined
      working(false)
    } else {
      slow ??= setTimeout(() => working(true), SLOW_MS)
    }
  })

  if (model.owns_window) {
    keepToProject(model)
    watchConnection((isOffline) => {
      offline = isOffline
      showState()
    })
  }

  const remembered = () => { try { return sessionStorage.presenting === "1" } catch { return false } }
  let presenting = model.owns_window && (new URLSearchParams(location.search).get("present") === "1" || remembered())
  const query = () => `?${model.query}${presenting ? "&present=1" : ""}`
  let waiting, written = -Infinity
  const updateAddress = () => {
    clearTimeout(waiting)
    // With its project in the address, a tab comes back to it after a reload, whatever other tabs have opened.
    const address = () => query() + (model.project.id ? `&project=${model.project.id}` : "")
    const write = () => { written = performance.now(); history.replaceState(null, "", address()) }
    // Replacing keeps a drag out of the history; browsers limit how often that may be done.
    // A single edit is written at once, since a reload may follow it.
    if (model.owns_window) performance.now() - written > 400 ? write() : (waiting = setTimeout(write, 120))
  }
  follow("query", updateAddress)
  model.on("project", updateAddress)

  const present = (on) => {
    presenting = on
    try { sessionStorage.presenting = on ? "1" : "" } catch { /* it then lasts for this page only */ }
    const zoom = on ? Math.min(Math.max(innerWidth / 1150, 1.2), 1.6) : 1
    page.style.setProperty("--zoom", zoom)
    page.style.setProperty("--presenting", Number(on))
    page.style.setProperty("--control-zoom", on ? 0.88 + zoom / 5 : 1)
    $(".present").ariaPressed = on
    scaleFigures(Math.sqrt(zoom) * (on ? 1.08 : 1))
    updateAddress()
  }
  $(".present").onclick = () => present(!presenting)
  if (presenting) present(true)
  model.on("state", () => presenting && model.state === "ready" && present(true))
  $(".present").hidden = $(".link").hidden = !model.owns_window
  $(".share").hidden = !model.has_result

  const confirm = (text) => { $(".done").textContent = text; setTimeout(() => { $(".done").textContent = "" }, 2500) }
  follow("resettable", () => { $(".reset").hidden = !model.resettable })
  $(".reset").onclick = () => model.send_msg({action: "reset"})
  $(".link").onclick = () => copy(location.origin + location.pathname + query()).then(() => confirm("Link copied"))
  $(".python").onclick = () => copy(model.python).then(() => confirm("Python copied"))
  follow("python", () => { $(".python").hidden = !model.python })
  // The server says when: only a current result is saved.
  $(".html").onclick = () => model.send_msg({action: "html"})
  async function saveHtml() {
    await painted()
    const content = el.getRootNode().host.nextElementSibling
    const name = `cluster-explorer-${new URLSearchParams(model.query).get("page")}.html`
    const about = {title: model.title, intro: model.intro, python: model.python}
    save(name, new Blob([snapshot(content, about)], {type: "text/html"}))
  }

  follow("downloads", () => {
    $(".download").hidden = !model.downloads.length
    $(".download .menu").replaceChildren(...model.downloads.map((label) => Object.assign(document.createElement("button"), {
      textContent: label,
      onclick: () => model.send_msg({action: "download", label}),
    })))
  })
  for (const menu of el.querySelectorAll("details")) {
    closeWhenLeft(menu)
    menu.querySelector(".menu").onclick = () => { menu.open = false }
  }
  model.on("msg:custom", ({name, base64, address, html, text, picture}) => {
    if (text) confirm(text)
    else if (html) saveHtml()
    else if (picture) pictureFile(picture, name).then((file) => save(name, file), () => confirm("This browser cannot draw that picture."))
    else if (!address) save(name, new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]))
    else if (model.owns_window) location.assign(address)
  })
}
